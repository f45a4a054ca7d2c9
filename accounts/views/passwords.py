"""Django's password views, with a message in place of each "done" page."""

import logging
from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from accounts import resent_forms
from accounts.forms import ResetForm
from episodes import origins

log = logging.getLogger(__name__)


@method_decorator(sensitive_post_parameters(), name="dispatch")
class Change(SuccessMessageMixin[Any], views.PasswordChangeView):
    template_name = "accounts/password_change.html"
    success_url = reverse_lazy("account")
    success_message = "Your password has been changed, and your tokens revoked."
    answers_repeats = True

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """A change ends the old session, and a double click drops the reply with the new one.

        So the second POST logs in with the new password. django-axes counts a wrong one.
        """
        post = resent_forms.of(request)
        was_changed = post and post.record.redirect
        if request.method == "POST" and (was_changed or not request.user.is_authenticated):
            sent = request.POST
            login = AuthenticationForm(
                request, {"username": sent.get("username"), "password": sent.get("new_password1")}
            )
            if login.is_valid():
                auth.login(request, login.get_user())
                messages.success(request, self.success_message)
                return redirect(self.success_url)
            if not was_changed:
                messages.warning(request, "Your login had expired, so your password is unchanged.")
        return super().dispatch(request, *args, **kwargs)


class Reset(SuccessMessageMixin[Any], views.PasswordResetView):
    form_class = ResetForm
    template_name = "accounts/password_reset.html"
    subject_template_name = "accounts/password_reset_subject.txt"
    email_template_name = "accounts/password_reset_email.txt"
    success_url = reverse_lazy("login")

    @property
    def sends_mail(self) -> bool:
        return bool(settings.EMAIL_URL)

    def get_success_message(self, cleaned_data: Any) -> str:
        fate = "is on its way" if self.sends_mail else "is now in the server's output"
        return f"If an account has that address, a link to reset its password {fate}."

    def form_valid(self, form: Any) -> HttpResponse:
        host, meta = self.request.get_host(), self.request.META
        if not origins.is_named(host):
            # Anyone can send a Host header, and the link is a secret. This is the socket's address.
            address = meta["SERVER_NAME"]
            host = f"{f'[{address}]' if ':' in address else address}:{meta['SERVER_PORT']}"
        self.extra_email_context = {"domain": host.removesuffix(":80")}
        try:
            return super().form_valid(form)
        except OSError as error:
            log.error("A password reset could not be mailed: %r", error)
            form.add_error(None, "The mail could not be sent. Try again in a few minutes.")
            return self.render_to_response(self.get_context_data(form=form), status=503)


class Confirm(SuccessMessageMixin[Any], views.PasswordResetConfirmView):
    template_name = "accounts/password_reset_confirm.html"
    success_url = reverse_lazy("login")
    success_message = "Your password has been set, and your tokens revoked. Log in with it."

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockout(username=form.user.get_username())
        return super().form_valid(form)
