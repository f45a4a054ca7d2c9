from tests.referee.hidden.conftest import lab

__all__ = ["lab"]
