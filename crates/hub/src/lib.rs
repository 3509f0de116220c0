//! Fetches a model's files from Hugging Face into its cache.
