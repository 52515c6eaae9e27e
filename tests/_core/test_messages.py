import pickle

from skml_weaklabel._core.messages import for_shell, with_options
from skml_weaklabel.dataset import FileError


def test_arguments_in_backticks_become_flags_on_the_shell():
    message = with_options("Check `header_row=`, `k`, `like=` or `tag_separator='='`.")
    assert message == "Check header_row=, k, like= or tag_separator='='."
    assert for_shell(message, ["header_row", "k", "tag_separator"]) == (
        "Check --header-row, -k, like= or --tag-separator '='."
    )


def test_text_that_is_joined_on_stays_as_it_is():
    error = FileError("'`sheet=`' needs " + with_options("`sheet=`") + " `sheet=`", 2, "a.xlsx")
    for each in (error, pickle.loads(pickle.dumps(error))):
        assert str(each) == "a.xlsx, line 2: '`sheet=`' needs sheet= `sheet=`"
        assert for_shell(each, ["sheet"]) == "a.xlsx, line 2: '`sheet=`' needs --sheet `sheet=`"
