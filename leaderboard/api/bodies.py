"""What callers send: a declaration, a correction or a file. The services check what it means."""

from collections.abc import Mapping
from typing import IO, Any

from django.core.files.base import ContentFile
from rest_framework import serializers
from rest_framework.parsers import BaseParser, DataAndFiles
from rest_framework.request import Request

from leaderboard.entries.modes import MAX_SAMPLES
from leaderboard.runs.declaring import TEXT_LIMITS, Declaration
from leaderboard.uploads.predictions import File

_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


def _text(max_length: int) -> serializers.CharField:
    return serializers.CharField(max_length=max_length, allow_blank=True, **_OPTIONAL)


class DeclarationSerializer(serializers.Serializer[Declaration]):
    suite = serializers.CharField(help_text="`slug`, or `slug@3` for its third version.")
    model = serializers.CharField(max_length=TEXT_LIMITS["model"])
    ranked = serializers.BooleanField(help_text="False unless given.", **_OPTIONAL)
    predictions = serializers.BooleanField(help_text="A file will follow.", **_OPTIONAL)
    samples = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLES, **_OPTIONAL)
    max_attempts = serializers.IntegerField(help_text="The suite's unless given.", **_OPTIONAL)
    explore = serializers.BooleanField(help_text="True unless given.", **_OPTIONAL)
    hints = serializers.BooleanField(help_text="True unless given.", **_OPTIONAL)
    split = _text(50)
    limit = serializers.IntegerField(min_value=1, max_value=10**7, **_OPTIONAL)
    organisation = _text(TEXT_LIMITS["organisation"])
    url = _text(TEXT_LIMITS["url"])
    notes = _text(TEXT_LIMITS["notes"])
    settings = serializers.DictField(help_text="The agent's prompt and options.", **_OPTIONAL)
    request_id = _text(255)


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)


class FileOptionsSerializer(serializers.Serializer[Any]):
    column = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="NAME=THEIRS, such as sql=gpt4."
    )
    replies = serializers.BooleanField(required=False, help_text="The answers are whole replies.")


class CheckOptionsSerializer(FileOptionsSerializer):
    model = serializers.CharField(required=False, help_text="The name that the run would have.")
    ranked = serializers.BooleanField(required=False)
    run = serializers.UUIDField(required=False, help_text="A run that is declared already.")


class CorrectionSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(required=False, help_text="Renames the entry, or merges two.")
    organisation = serializers.CharField(required=False, allow_blank=True)
    url = serializers.CharField(required=False, allow_blank=True)
    notes = serializers.CharField(required=False, allow_blank=True)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        fixed = DeclarationSerializer().fields.keys() - self.fields.keys()
        if named := sorted(fixed & self.initial_data.keys()):
            raise serializers.ValidationError(dict.fromkeys(named, "This cannot change."))
        return attrs


class CompareOptionsSerializer(serializers.Serializer[Any]):
    entries = serializers.BooleanField(required=False, help_text="Compare the runs' whole entries.")


class RawFileParser(BaseParser):
    """Takes the whole body for the file, as `curl --data-binary` sends it."""

    media_type = "application/octet-stream"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return DataAndFiles({}, {"file": ContentFile(stream.read(), name="predictions")})


def validated(serializer: type[serializers.Serializer[Any]], data: object) -> dict[str, Any]:
    body = serializer(data={} if data is None else data)
    body.is_valid(raise_exception=True)
    return dict(body.validated_data)


def read_declaration(request: Request) -> Declaration:
    given = validated(DeclarationSerializer, request.data)
    return Declaration(**{name: value for name, value in given.items() if value is not None})


def read_file(request: Request) -> File:
    options = validated(FileOptionsSerializer, request.query_params)
    upload = validated(UploadSerializer, request.data)["file"]
    return File(
        upload.read(), upload.name, options.get("column", ()), options.get("replies", False)
    )
