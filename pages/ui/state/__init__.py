"""What outlives a run of a page: the workspace, its jobs and its results."""
