"""Each module is a suite: `run(settings)` returns Markdown, and PACKAGES names its peers."""
