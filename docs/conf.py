from skml_weaklabel import __version__

project = "skml_weaklabel"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc", "sphinxarg.ext"]
exclude_patterns = ["_build"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "imported-members": True,
    # Our own base classes' methods, and none of scikit-learn's.
    "inherited-members": "BaseEstimator,MLClassifierBase,BaseCrossValidator,BaseException,object",
    "exclude-members": (
        "set_fit_request,set_score_request,get_params,set_params,get_metadata_routing"
    ),
}
numpydoc_show_class_members = False
