//! What an agent remembers of its user, and the documents that it looks things up in.
//!
//! Both are entries in a [`Store`], found by meaning and by keyword through an [`Index`]. [`PersonalMemory`] is the
//! harness's long-term memory, and [`RagQuery`] is the tool that searches [`Knowledge`]. All but those two block.

mod embed;
mod error;
mod index;
mod knowledge;
mod personal;
pub mod store;
mod words;

pub use clipwright_inference::hub::{Stored, Watch};
pub use embed::{Embedder, EmbeddingParams, similarity};
pub use error::{Error, Result};
pub use index::{Hit, Index, SearchResults};
pub use knowledge::{BuiltIn, Citation, Citations, IndexingReport, Knowledge, RagQuery, ReadTranscript};
pub use personal::{Author, Domain, Meaning, MemoryChanges, NoDomain, PersonalMemory};
pub use store::{Sqlite, Store};
