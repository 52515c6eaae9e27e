"""Completing, tagging and saving a file keep every cell that is no label, and every type."""

import pickle
from dataclasses import replace

import arff
import numpy as np
import pytest

from skml_weaklabel.dataset import load, prepare_copy, save

from ...file_tagging import tag

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")

N_ROWS = 12
LABELS = ["frog", "newt"]
NUMBERS = ["1.10", "+447946000010", "9007199254740993", "9007199254740992", "1E-3", "007", "?"]
# Each attribute's declaration, and the cells that it may have.
KINDS = {
    "real": ("real", NUMBERS),
    "count": ("integer", ["9007199254740993", "-12", "?"]),
    "bed": ("{sand,clay,'wet peat',unused}", ["sand", "clay", "'wet peat'", "?"]),
    "shaded": ("{yes,no}", ["yes", "no", "?"]),
    "phone": ("string", NUMBERS),
    "day": ("string", ["2024-01-02", "2024-01-02T03:04:05+02:00", "?"]),
    "kind": ("string", ["pond", "ditch", "?"]),
    "note": ("string", ["'reeds, and a heron on the bank'", "'it is dry by late June'", "''", "?"]),
}


def random_file(path, rng):
    """Write some kinds of attribute in any order, and return their names."""
    names = rng.choice(list(KINDS), rng.integers(1, len(KINDS) + 1), replace=False).tolist()
    columns = {name: (KINDS[name][0], rng.choice(KINDS[name][1], N_ROWS)) for name in names}
    columns["depth"] = "numeric", [f"{row}.50" for row in range(N_ROWS)]
    columns |= {name: ("{0,1}", rng.choice(["0", "1"], N_ROWS)) for name in LABELS}
    order = rng.permutation([*names, "depth"]).tolist()
    for name in LABELS:
        order.insert(rng.integers(len(order) + 1), name)
    rows = list(zip(*(columns[name][1] for name in order), strict=True))
    if rng.random() < 0.3:
        pairs = ([f"{i} {cell}" for i, cell in enumerate(row) if cell != "0"] for row in rows)
        lines = ["{" + ",".join(row) + "}" for row in pairs]
    else:
        lines = list(map(",".join, rows))
    header = [f"@attribute {name} {columns[name][0]}" for name in order]
    path.write_text("\n".join(["% Invented.", "@relation survey", *header, "@data", *lines, ""]))
    return names


def contents(path):
    """Return the header and the columns as liac-arff reads them, with each number as its text."""
    text = path.read_text()
    found = arff.loads(text)
    header = found["description"], found["relation"], found["attributes"]
    for kind in ("numeric", "real", "integer"):
        text = text.replace(f" {kind}\n", " string\n")
    columns = zip(*arff.loads(text)["data"], strict=True)
    return header, {name: list(cells) for (name, _), cells in zip(header[2], columns, strict=True)}


def with_labels(columns, data, y):
    return columns | dict(zip(data.label_names, y.T.astype(str).tolist(), strict=True))


@pytest.mark.parametrize("seed", range(25))
def test_only_the_labels_change(tmp_path, seed):
    rng, file, output = np.random.default_rng(seed), tmp_path / "in.arff", tmp_path / "out.arff"
    names = random_file(file, rng)
    roles = {"ignore": [], "id_columns": [], "text": [], None: []}
    for name in names:
        can_be_text = KINDS[name][0] not in ("real", "integer")
        roles[rng.choice(["ignore", "id_columns", "text" if can_be_text else None, None])] += [name]
    data = load(file, labels=LABELS, **{role: own for role, own in roles.items() if role and own})
    (header, columns), y = contents(file), rng.integers(2, size=data.y.shape)

    prepare_copy(data, file, output, overwrite=True)(y)
    assert contents(output) == (header, with_labels(columns, data, y))

    tag(data, file, output, lambda X: [["frog"]] * X.shape[0], overwrite=True)
    (*_, attributes), tagged = contents(output)
    assert [each for each in attributes if each[0] != "predicted"] == header[2]
    assert tagged == columns | {"predicted": ["frog"] * N_ROWS}

    file.unlink()
    save(replace(pickle.loads(pickle.dumps(data)), y=y), output)
    (description, *saved), found = contents(output)
    assert description.startswith(header[0]) and saved == list(header[1:])
    assert found == with_labels(columns, data, y)

    rows = rng.integers(N_ROWS, size=5)
    save(data.take(rows), output)
    assert contents(output)[1] == {name: [own[i] for i in rows] for name, own in columns.items()}


SURVEY = """@relation 'survey: -C 2'
@attribute frog {0,1}
@attribute newt {0,1}
@attribute phone string
@attribute seen date "yyyy-MM-dd HH:mm Z" {0.5}
@attribute depth real
@attribute visitor string
@data
1,0,+4401,'2024-01-02 03:04 +0200',1.10,Ann,{2}
0,1,+4402,'9999-12-31 23:59 +0330',2.50,Bo,{1}
"""


@pytest.fixture
def survey(tmp_path):
    (tmp_path / "in.arff").write_text(SURVEY)
    return load(tmp_path / "in.arff", ignore="visitor")


def test_dates_keep_their_patterns_and_zones(survey, tmp_path):
    save(survey, tmp_path / "out.arff", dialect="meka")
    assert (tmp_path / "out.arff").read_text().replace("\n\n", "\n") == SURVEY


def test_an_edit_changes_only_its_own_cells(survey, tmp_path):
    edited = replace(survey, X=survey.X.assign(depth=[1.1, 7], phone=[5, 4402]))
    save(edited, tmp_path / "out.arff", dialect="meka")
    expected = SURVEY.replace("2.50", "7").replace("+4401", "5")
    assert (tmp_path / "out.arff").read_text().replace("\n\n", "\n") == expected


def test_no_cell_is_put_into_a_row_that_may_be_another(survey, tmp_path):
    swapped = survey.take([1, 0])
    swapped.X["depth"] += 1
    with pytest.warns(UserWarning, match="'visitor' will be left out and 'phone' will not be"):
        save(swapped, tmp_path / "out.arff")
    assert load(tmp_path / "out.arff").X[:, [0, 2]].tolist() == [[4402, 3.5], [4401, 2.1]]
