from django.urls import path

from runfix_web.console.views import access

urlpatterns = [
    path("healthz", access.healthz, name="healthz"),
    path("sign-in/", access.signed_out, name="signed-out"),
    path("sign-in/<token>/", access.sign_in, name="sign-in"),
    path("sign-out/", access.sign_out, name="sign-out"),
]
