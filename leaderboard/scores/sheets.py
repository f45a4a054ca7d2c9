"""A leaderboard as CSV, in which no cell is a formula."""

import csv
import io

from leaderboard.scores.boards import Board, Entry
from referee.formats.records import guard_cell
from referee.spec import Difficulty

_ENTRY = ("rank", "model", "owner", "organisation", "url", "runs", "owner_runs")
_SCORE = (
    *("tasks", "samples", "solved", "solve_rate", "ci_low", "ci_high", "first_attempt_rate"),
    *("mean_reward", "mean_attempts", "tokens_per_episode"),
    *("official_solved", "official_rate", "official_note"),
)
_LATER = ("spider_ex_solved", "spider_ex_rate", "majority_rate", "tasks_without_gold")
"""These come last, so that the first release's columns keep their places."""
_MARKS = ("baseline", "regraded", "verified")
COLUMNS = (
    *_ENTRY,
    "mode",
    *_SCORE,
    *("k", "pass_at_k", "pass_hat_k"),
    *(f"solve_rate_{difficulty}" for difficulty in Difficulty),
    *_MARKS,
    *("finished_at", "suite", "fingerprint", "run_ids"),
    *_LATER,
    "former_names",
    "standard",
    "cost_per_episode",
)


def board_csv(board: Board) -> str:
    sheet = io.StringIO()
    # Quoting keeps a spreadsheet that splits on `;` from finding a formula inside a cell.
    writer = csv.DictWriter(sheet, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for entry in board.entries:
        cells = _cells(board, entry).items()
        writer.writerow({name: guard_cell(c) if isinstance(c, str) else c for name, c in cells})
    text = sheet.getvalue()
    # Excel reads UTF-8 only after a byte-order mark. An ASCII sheet is the same without one.
    return text if text.isascii() else f"\N{BYTE ORDER MARK}{text}"


def _cells(board: Board, entry: Entry) -> dict[str, object]:
    cells = {name: getattr(entry, name) for name in (*_ENTRY, *_MARKS)}
    cells |= {name: getattr(entry.score, name) for name in (*_SCORE, *_LATER, "cost_per_episode")}
    cells |= {f"solve_rate_{of.difficulty}": of.solve_rate for of in entry.score.by_difficulty}
    if entry.score.passes:
        most = entry.score.passes[-1]
        cells |= {"k": most.k, "pass_at_k": most.pass_at_k, "pass_hat_k": most.pass_hat_k}
    return cells | {
        "mode": entry.mode.key,
        "former_names": " | ".join(entry.former_names),
        "finished_at": entry.finished_at.isoformat(timespec="seconds"),
        "standard": board.version.standard,
        "suite": str(board.version),
        "fingerprint": board.version.fingerprint,
        "run_ids": " ".join(map(str, entry.run_ids)),
    }
