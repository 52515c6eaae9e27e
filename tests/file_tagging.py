"""Stand-ins for a model and for a person, to test how files are tagged."""

import json

from skml_weaklabel.dataset import Tagged, layout_of, tag_file
from skml_weaklabel.workflows._example import complete_tickets


def tag(train, file, output, tags_of, columns=lambda X: {}, **options):
    """Tag ``file`` two rows at a time, and return the chunks of X that the tagger was given."""
    chunks, counts = [], []

    def tagger(X):
        chunks.append(X)
        return Tagged(tags_of(X), columns(X))

    layout = json.loads(json.dumps(layout_of(train)))
    total = tag_file(layout, file, output, tagger, chunk_rows=2, progress=counts.append, **options)
    assert counts == [X.shape[0] for X in chunks] and total == sum(counts)
    return chunks


def answer_truthfully(questions):
    """Answer questions about the example's tickets from their complete tags."""
    tags = complete_tickets().set_index("id")["tags"].str.split("|")
    cells = zip(questions["id"], questions["label"], strict=True)
    return questions.assign(answer=["yes" if label in tags[row] else "no" for row, label in cells])
