"""The two secrets that an owner hands out: a link to read a run, and a key to play in it."""

from episodes.errors import Conflict
from episodes.models import Run
from episodes.models.run import new_key
from leaderboard.models import Share


def share(run: Run) -> None:
    """Sharing again keeps the link."""
    if run.ranked:
        raise Conflict("A ranked run needs no link: it is public once it has finished.")
    Share.objects.get_or_create(run=run)


def revoke(run: Run) -> None:
    """The link stops working for good. Sharing again makes another."""
    Share.objects.filter(run=run).delete()


def replace_key(run: Run) -> None:
    """The old base URL stops working. Episodes that were begun go on under the new one."""
    run.key = new_key()
    run.save(update_fields=["key"])


def replace_open_secrets(owner_id: int) -> None:
    """Shuts out whoever read the keys and links of the owner's open runs."""
    for run in Run.objects.filter(owner=owner_id, status=Run.Status.OPEN):
        replace_key(run)
        revoke(run)
