from django.urls import include, path

from leaderboard.api import boards, episodes, runs, uploads

api = [
    path("runs", runs.RunList.as_view(), name="api-runs"),
    path("runs/<uuid:id>", runs.RunDetail.as_view(), name="api-run"),
    path("runs/<uuid:id>/finish", runs.Finish.as_view()),
    path("runs/<uuid:id>/withdraw", runs.Withdraw.as_view()),
    path("runs/<uuid:id>/share", runs.Share.as_view()),
    path("runs/<uuid:id>/traces", runs.Traces.as_view()),
    path("runs/<uuid:id>/key", runs.Key.as_view()),
    path("runs/<uuid:id>/questions", uploads.Questions.as_view(), name="api-run-questions"),
    path("runs/<uuid:id>/predictions", uploads.Predictions.as_view()),
    path("runs/<uuid:id>/compare/<uuid:other>", runs.Compare.as_view(), name="api-compare"),
    path("runs/<uuid:id>/episodes", episodes.EpisodeList.as_view()),
    path("runs/<uuid:id>/begun", episodes.Begun.as_view()),
    path("runs/<uuid:id>/download", episodes.Download.as_view(), name="api-run-download"),
    path("episodes/<str:id>", episodes.EpisodeDetail.as_view(), name="api-episode"),
    path("suites/<str:slug>/predictions/check", uploads.PredictionsCheck.as_view()),
    path("leaderboards/<str:slug>", boards.Leaderboard.as_view(), name="api-leaderboard"),
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("", include("leaderboard.pages.urls")),
]
