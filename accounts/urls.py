from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts.views import email, login, passwords, tokens

urlpatterns = [
    path("signup", login.SignUp.as_view(), name="signup"),
    path("login", login.LogIn.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("me", tokens.account, name="account"),
    path("tokens/revoke", tokens.revoke, name="revoke-token"),
    path("email", email.ChangeEmail.as_view(), name="change-email"),
    path("password", passwords.Change.as_view(), name="password_change"),
    path("reset", passwords.Reset.as_view(), name="password_reset"),
    path("reset/<uidb64>/<token>", passwords.Confirm.as_view(), name="password_reset_confirm"),
]
