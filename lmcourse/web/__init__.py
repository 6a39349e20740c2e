"""The book in a browser. `replies` and `writer` run there, and the rest when the site is built."""
