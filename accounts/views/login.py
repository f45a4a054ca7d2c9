"""Signing up and logging in. django-axes counts the failures and locks out."""

from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, RedirectURLMixin
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters
from django.views.generic import FormView

from accounts.forms import SignUpForm


class LogIn(LoginView):
    template_name = "accounts/login.html"

    @property
    def signup_open(self) -> bool:
        return bool(settings.SIGNUP_OPEN)


@method_decorator(sensitive_post_parameters(), name="dispatch")
class SignUp(RedirectURLMixin, FormView[SignUpForm]):
    form_class = SignUpForm
    template_name = "accounts/signup.html"
    next_page = "account"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.SIGNUP_OPEN:
            raise PermissionDenied(
                "Sign-up is closed. Ask whoever runs this server for an account."
            )
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(next=self.get_redirect_url(), **kwargs)

    def form_valid(self, form: SignUpForm) -> HttpResponse:
        # Hashed outside the transaction, which on SQLite makes every other writer wait.
        user = form.save(commit=False)
        try:
            with transaction.atomic():
                user.save()
        except IntegrityError:
            # Hashing a password is slow enough for a double click to pass validation twice.
            form.add_error("username", "A user with that username already exists.")
            return self.form_invalid(form)
        return self._welcome(user)

    def form_invalid(self, form: SignUpForm) -> HttpResponse:
        if form.has_error("username") and (user := self._made_by_earlier_post(form)):
            return self._welcome(user)
        return super().form_invalid(form)

    def _made_by_earlier_post(self, form: SignUpForm) -> User | None:
        """The account with this name, address and password. django-axes counts a wrong one."""
        username = form.data.get("username", "").strip()
        email, password = form.cleaned_data.get("email"), form.cleaned_data.get("password1")
        if "\0" in username or not (email and password):
            return None
        if not User.objects.filter(username=username, email__iexact=email).exists():
            return None
        return auth.authenticate(self.request, username=username, password=password)

    def _welcome(self, user: User) -> HttpResponse:
        auth.login(self.request, user, backend="django.contrib.auth.backends.ModelBackend")
        advice = "" if self.get_redirect_url() else " Make a token to use the API."
        messages.success(self.request, f"Your account is ready.{advice}")
        return redirect(self.get_success_url())
