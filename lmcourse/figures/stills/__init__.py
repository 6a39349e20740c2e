"""The drawings of `lmcourse.plots`, which fit themselves to whatever a cell has computed."""
