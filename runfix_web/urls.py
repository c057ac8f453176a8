from django.urls import path

from runfix_web.console.views import access, approvals, audit, diagnoses, files, home, logs, projects, runs

urlpatterns = [
    path("healthz", access.healthz, name="healthz"),
    path("sign-in/", access.signed_out, name="signed-out"),
    path("sign-in/<token>/", access.sign_in, name="sign-in"),
    path("sign-out/", access.sign_out, name="sign-out"),
    path("", home.home, name="home"),
    path("projects/", projects.index, name="projects"),
    path("projects/add/", projects.add, name="add-project"),
    path("projects/example/", projects.add_example, name="add-example"),
    path("projects/<int:project_id>/", projects.detail, name="project"),
    path("projects/<int:project_id>/scan/", projects.scan_again, name="scan-again"),
    path("projects/<int:project_id>/remove/", projects.remove, name="remove-project"),
    path("projects/<int:project_id>/diagnose/", diagnoses.ask, name="diagnose"),
    path("diagnoses/<int:diagnosis_id>/log/", diagnoses.pasted_log, name="pasted-log"),
    path("snapshots/<int:snapshot_id>/source/", files.source, name="source"),
    path("runs/", runs.index, name="runs"),
    path("runs/<int:run_id>/", runs.detail, name="run"),
    path("runs/<int:run_id>/cancel/", runs.cancel, name="cancel-run"),
    path("runs/<int:run_id>/again/", runs.again, name="run-again"),
    path("attempts/<int:attempt_id>/artifact/", files.artifact, name="artifact"),
    path("commands/<int:command_id>/earlier/", logs.earlier, name="log-earlier"),
    path("commands/<int:command_id>/search/", logs.search, name="log-search"),
    path("commands/<int:command_id>/download/", logs.download, name="log-download"),
    path("approvals/", approvals.index, name="approvals"),
    path("approvals/<int:approval_id>/<slug:decision>/", approvals.decide, name="decide"),
    path("audit/", audit.index, name="audit"),
    path("audit/verify/", audit.verify, name="verify"),
    path("audit/checkpoint/", audit.checkpoint, name="checkpoint"),
]
