import functools
import importlib
import pkgutil
import shutil
from pathlib import Path

import skml_weaklabel

project = "skml_weaklabel"
release = skml_weaklabel.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinxarg.ext",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
myst_enable_extensions = ["deflist"]
autodoc_typehints = "none"
autodoc_default_options = {
    # Our own base classes' methods, and none of scikit-learn's.
    "inherited-members": "BaseEstimator,MLClassifierBase,BaseCrossValidator,BaseException,object",
    "exclude-members": (
        "set_fit_request,set_score_request,set_split_request,set_output,"
        "get_params,set_params,get_metadata_routing,copyable_attrs"
    ),
}
numpydoc_show_class_members = False


@functools.cache
def public_names():
    """Return each package's public names. One that a subpackage has is listed only there."""
    found = pkgutil.iter_modules(skml_weaklabel.__path__, "skml_weaklabel.")
    packages = [importlib.import_module(entry.name) for entry in found if "._" not in entry.name]
    names = {package.__name__: package.__all__ for package in packages}
    own = set(skml_weaklabel.__all__).difference(*names.values(), ["__version__"])
    return {"skml_weaklabel": sorted(own), **names}


def write_reference_index():
    """List the public objects, so that autosummary gives each one a page."""
    lines = ["All public objects", "==================", ""]
    for package, names in public_names().items():
        lines += [package, "-" * len(package), "", f".. currentmodule:: {package}", ""]
        lines += [".. autosummary::", "   :toctree:", "   :nosignatures:", ""]
        lines += [*(f"   {name}" for name in names), ""]
    folder = Path(__file__).parent / "reference"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "index.rst").write_text("\n".join(lines), "utf-8")


def link_short_name(app, env, node, text):
    """Link a name such as ``skml_weaklabel.MCWD`` to its page under its subpackage."""
    name = node["reftarget"].removeprefix("skml_weaklabel.")
    for package, names in public_names().items():
        if node.get("refdomain") == "py" and name in names:
            return env.get_domain("py").resolve_xref(
                env, node.get("refdoc", "api"), app.builder, "obj", f"{package}.{name}", node, text
            )
    return None


# Sphinx looks for its source files before it calls setup.
write_reference_index()


def setup(app):
    app.connect("missing-reference", link_short_name)
