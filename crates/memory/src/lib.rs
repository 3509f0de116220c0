//! Embeddings, long-term memory and knowledge search.
