import json
import stat
import zipfile

import pytest

from referee.errors import InputError
from referee.formats import read_suite, zips
from tests.referee.formats.conftest import HARBOUR, zipped

SUITE = """
databases: {harbour: {file: data/harbour.sql}}
tasks: [{id: crews, question: Name the boats., database: harbour, gold_sql: SELECT name FROM boat}]
"""
FILES = {"suite.yaml": SUITE, "data/harbour.sql": HARBOUR}


@pytest.fixture
def read(tmp_path, sandbox):
    def read(entries, method=zipfile.ZIP_DEFLATED, damage=lambda content: content):
        path = tmp_path / "port.zip"
        path.write_bytes(damage(zipped(entries, method)))
        return read_suite(path, sandbox)

    return read


def test_a_zip_holds_a_suite_named_after_it(read):
    suite = read(FILES)
    assert (suite.name, suite.tasks[0].id) == ("port", "crews")


def test_a_folder_zipped_on_a_mac_gives_the_same_suite(read):
    litter = {"__MACOSX/top/._suite.yaml": "\0", ".DS_Store": "\0", "top/": ""}
    assert read(litter | {f"top/{name}": text for name, text in FILES.items()}) == read(FILES)


def test_backslashes_separate_folders(read):
    assert read({name.replace("/", "\\"): text for name, text in FILES.items()}) == read(FILES)


def test_a_sheet_travels_with_its_database(read):
    header = "id,question,database,gold_sql,exact_gold"
    sheet = f"{header}\ncrews,Name the boats.,harbour,SELECT name FROM boat,true"
    assert read({"tasks.csv": sheet, "harbour.sql": HARBOUR}).tasks == read(FILES).tasks


def test_birds_download_is_read_with_its_databases_still_zipped(read, sandbox):
    database = sandbox.store.path(read(FILES).tasks[0].database.sha256).read_bytes()
    inner = zipped({"dev_databases/harbour/harbour.sqlite": database})
    asked = [{"db_id": "harbour", "question": "Name the boats.", "SQL": "SELECT name FROM boat"}]
    suite = read({"dev/dev.json": json.dumps(asked), "dev/dev_databases.zip": inner})
    assert [(task.id, task.database.name) for task in suite.tasks] == [("0", "harbour")]


def test_zips_inside_a_zip_share_its_limit(read):
    inner = zipped({"zeros": bytes(30_000_000)})
    with pytest.raises(InputError, match=r"^port.zip, b_databases.zip: would unpack to 60 MB"):
        read(FILES | {"a_databases.zip": inner, "b_databases.zip": inner})


@pytest.mark.parametrize("name", ["../out", "a/../../out", "..\\out", "C:\\out", "{tmp}/out"])
def test_an_entry_cannot_escape(read, tmp_path, name):
    with pytest.raises(InputError, match=r"^port.zip: .* outside the suite's folder"):
        read(FILES | {name.format(tmp=tmp_path): "text"})
    assert not (tmp_path / "out").exists()


def test_a_symbolic_link_is_refused(read):
    link = zipfile.ZipInfo("link.sql")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InputError, match="symbolic link"):
        read(FILES | {link: "../elsewhere.sql"})


def test_a_zip_that_swells_is_refused(read):
    with pytest.raises(InputError, match=r"would unpack to 51 MB\. The limit is 100 times"):
        read(FILES | {"zeros": bytes(51_000_000)})


def test_an_entry_that_understates_its_size_is_refused(read):
    def understate(content):
        return content.replace((1_000_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))

    with pytest.raises(InputError, match="damaged"):
        read(FILES | {"zeros": bytes(1_000_000)}, damage=understate)


def test_too_many_entries_are_refused(read):
    with pytest.raises(InputError, match="20,001 entries; the limit is 20,000"):
        read(dict.fromkeys(map(str, range(zips.MAX_ENTRIES + 1)), ""), zipfile.ZIP_STORED)


def test_a_method_that_cannot_be_bounded_is_refused(read):
    with pytest.raises(InputError, match="not compressed with Deflate"):
        read(FILES, zipfile.ZIP_BZIP2)


def test_a_cut_off_zip_is_refused(read):
    with pytest.raises(InputError, match="damaged"):
        read(FILES, damage=lambda content: content[:-40])


def test_a_file_in_place_of_a_folder_is_refused(read):
    with pytest.raises(InputError, match="cannot be unpacked"):
        read({"data": "a file"} | FILES)


def test_a_zip_with_no_suite_says_what_it_needs(read):
    with pytest.raises(InputError, match=r"port\.zip: holds no suite\.yaml"):
        read({"harbour.sql": HARBOUR})
