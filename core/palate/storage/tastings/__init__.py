"""A tasting's way into its store and out of it. This part knows products and studies, as the server must not."""
