//! MCP in both directions. `scripts/check_mcp.py` does the same against the official SDK.

mod serving;
mod using;
