"""The pages that commands write. They take plain values, and know no file format and no model."""
