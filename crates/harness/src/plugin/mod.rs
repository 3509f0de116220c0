//! The five kinds of plugin.

pub(crate) mod hook;
pub(crate) mod long_term;
pub(crate) mod memory;
pub(crate) mod model;
pub(crate) mod policy;
pub(crate) mod routine;
pub(crate) mod source;
pub(crate) mod tool;
pub(crate) mod tool_context;
