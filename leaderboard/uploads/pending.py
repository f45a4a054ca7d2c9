"""A file that was read in a browser, kept while its owner looks at the preview."""

import json
from copy import copy
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from episodes.errors import NotFound
from episodes.models import Run
from leaderboard.models import PendingUpload
from leaderboard.runs import declaring
from leaderboard.runs.declaring import Declaration
from leaderboard.uploads import predictions
from leaderboard.uploads.predictions import File
from leaderboard.uploads.preview import Preview, preview
from referee.formats import Predictions

KEPT_FOR = timedelta(days=1)
KEPT_PER_OWNER = 5


def keep_for_new_run(owner: User, declaration: Declaration, file: File) -> PendingUpload:
    """Refuses now all that declaring the run would refuse."""
    run = declaring.unsaved_run(owner, declaration)
    declaring.check_quota(run)
    pinned = asdict(declaration) | {"suite": str(run.suite_version)}
    return _keep(run, predictions.read_for(run, file), filename=file.name, declaration=pinned)


def keep_for_run(run: Run, file: File) -> PendingUpload:
    read = predictions.read_for(run, file)
    predictions.take_file(copy(run), read)
    return _keep(run, read, filename=file.name, run_id=run.pk)


def find(owner: User, upload_id: UUID) -> PendingUpload:
    if upload := PendingUpload.objects.filter(pk=upload_id, owner=owner).first():
        return upload
    raise NotFound(f"There is no upload {upload_id}.")


def preview_of(upload: PendingUpload) -> Preview:
    declaring.enterable_version(upload.owner, str(upload.suite_version))
    run = upload.run or declaring.unsaved_run(upload.owner, _declaration(upload))
    return preview(run, _predictions(upload), declared=upload.run is not None)


@transaction.atomic
def confirm(upload: PendingUpload) -> Run:
    """Hand the answers to their run. Confirming again gives the same run."""
    declaring.lock_owner(upload.owner)
    upload = find(upload.owner, upload.pk)
    if upload.run is None:
        upload.run = predictions.submit(upload.owner, _declaration(upload), _predictions(upload))
    elif not upload.is_confirmed:
        predictions.upload(upload.run, _predictions(upload))
    upload.predictions_json = ""
    upload.save()
    return upload.run


def delete_expired(**_: Any) -> None:
    expired = PendingUpload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    if expired.exists():
        expired.delete()


def _keep(run: Run, read: Predictions, **target: Any) -> PendingUpload:
    unconfirmed = PendingUpload.objects.filter(owner=run.owner).exclude(predictions_json="")
    newest = unconfirmed.order_by("-created_at").values_list("pk", flat=True)[: KEPT_PER_OWNER - 1]
    unconfirmed.exclude(pk__in=list(newest)).delete()
    return PendingUpload.objects.create(
        owner=run.owner,
        suite_version=run.suite_version,
        # Python's own JSON, which can escape a lone surrogate.
        predictions_json=json.dumps(msgspec.to_builtins(read)),
        **target,
    )


def _declaration(upload: PendingUpload) -> Declaration:
    return msgspec.convert(upload.declaration, Declaration)


def _predictions(upload: PendingUpload) -> Predictions:
    return msgspec.convert(json.loads(upload.predictions_json), Predictions)
