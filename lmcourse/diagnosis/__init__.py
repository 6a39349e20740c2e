"""Naming a slip that no author foresaw, from an answer's code, from its error and from small edits to it."""
