//! The default: two small models, which miss different things.

use super::Embedder;
use super::local::LocalEmbedder;
use crate::{Result, Stored, Watch};

/// The model that is trained to find the passage that answers a question.
const RETRIEVAL_MODEL: &str = "ibm-granite/granite-embedding-107m-multilingual";
/// The model that is trained to find sentences that say the same.
const PARAPHRASE_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
/// The paraphrase model's weight in a cosine. That model's cosines are spread 2.5 times as widely, so it has more say
/// than this suggests.
const PARAPHRASE_SHARE: f32 = 0.2;

/// Joins their vectors end to end, so that a cosine is the weighted mean of theirs.
pub(super) struct Ensemble {
    retrieval: LocalEmbedder,
    paraphrase: LocalEmbedder,
}

impl Default for Ensemble {
    fn default() -> Self {
        let model = |name: &str| LocalEmbedder { name: name.to_owned(), folder: None };
        Self { retrieval: model(RETRIEVAL_MODEL), paraphrase: model(PARAPHRASE_MODEL) }
    }
}

impl Embedder for Ensemble {
    fn name(&self) -> String {
        format!("{RETRIEVAL_MODEL} + {PARAPHRASE_SHARE} {PARAPHRASE_MODEL}")
    }

    fn embed(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        let scaled = |vector: Vec<f32>, share: f32| vector.into_iter().map(move |number| number * share.sqrt());
        let join = |(retrieval, paraphrase)| {
            scaled(retrieval, 1.0 - PARAPHRASE_SHARE).chain(scaled(paraphrase, PARAPHRASE_SHARE)).collect()
        };
        let retrieval = self.retrieval.embed(texts, watch)?;
        Ok(retrieval.into_iter().zip(self.paraphrase.embed(texts, watch)?).map(join).collect())
    }

    fn embed_sentences(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        self.paraphrase.embed(texts, watch)
    }

    fn local_models(&self) -> Vec<(String, Stored)> {
        [self.retrieval.local_models(), self.paraphrase.local_models()].concat()
    }
}
