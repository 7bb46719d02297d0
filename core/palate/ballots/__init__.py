"""The tasters' server. It knows the codes of the samples and what to ask, and nothing of products or results."""
