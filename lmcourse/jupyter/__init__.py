"""JupyterLab, set up for a learner: `launch` starts it, `server` runs in its server and `kernel` in its kernels."""
