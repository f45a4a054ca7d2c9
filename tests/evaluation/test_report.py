from pathlib import Path

from tests.evaluation.conftest import FLAWED, write


def test_the_report_shows_each_failure_as_text_and_needs_no_other_file(evaluate, benchmark):
    answers = write("a.json", ["SELECT '<script>\ud83d'", "", *FLAWED[2:]])
    assert evaluate(answers, "--benchmark", benchmark, "--report", "a.html").returncode == 0
    page = Path("a.html").read_text()
    assert page.count('<details class="failure">') == 3
    shown = [
        "crew &gt; 5",
        "crew &gt; 3",
        "&lt;script&gt;",
        "no answer",
        "other data: ",
        "INSERT INTO",
        "tonnage",
    ]
    assert [text for text in shown if text not in page] == []
    assert [text for text in ("<script", "src=", "<link", "://") if text in page] == []
