"""Each finding, described once. Pages and reports render these descriptions; `places` says where."""
