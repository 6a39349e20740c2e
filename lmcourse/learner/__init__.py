"""The learner's side: their work folder, where they stand in it, and handing it in."""
