"""The benchmarks. Each script in the parent directory calls one module's `main`."""
