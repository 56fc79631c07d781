"""The embedder, the reranker and LLM providers."""
