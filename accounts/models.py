from django.db import models
from django.utils import timezone


class TokenDetails(models.Model):
    """What Knox does not keep of a token. A token that has no name and no use yet may lack it."""

    token = models.OneToOneField(
        "knox.AuthToken", models.CASCADE, primary_key=True, related_name="details"
    )
    name = models.CharField(max_length=100, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class SentForm(models.Model):
    """One post of a form, kept for a day so that a repeat of it can be recognised."""

    digest = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    claimed_at = models.DateTimeField(default=timezone.now, help_text="When its view last began.")
    answered = models.BooleanField(default=False)
    redirect = models.TextField(blank=True, help_text="Empty if the answer was a page.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest
