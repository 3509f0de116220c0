//! SigLIP 2's tokens for a text.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Deserialize;
use tokenizers::Model;
use tokenizers::models::bpe::{BPE, Vocab};

use crate::worker::WorkerResult;

const LENGTH: usize = 64;
const PADDING: u32 = 0;
const END: u32 = 1;
/// More than [`LENGTH`] tokens can hold.
const MOST_CHARACTERS: usize = 1000;

#[derive(Deserialize)]
struct TokenizerFile<'a> {
    #[serde(borrow)]
    model: Pieces<'a>,
}

#[derive(Deserialize)]
struct Pieces<'a> {
    #[serde(borrow)]
    vocab: HashMap<Piece<'a>, u32>,
    #[serde(borrow)]
    merges: Vec<[Piece<'a>; 2]>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

/// Building the whole tokenizer takes seconds and hundreds of megabytes. One that knows only the pieces that occur in
/// these texts gives the same tokens.
pub(super) fn of(texts: &[String], tokenizer_file: &[u8]) -> WorkerResult<Vec<Vec<u32>>> {
    // The model was trained on lower case.
    let spelt = |text: &String| text.chars().take(MOST_CHARACTERS).collect::<String>().to_lowercase().replace(' ', "▁");
    let texts: Vec<_> = texts.iter().map(spelt).collect();
    let TokenizerFile { model: Pieces { vocab, merges } } = serde_json::from_slice(tokenizer_file)?;
    let all = texts.join("\n");
    let occurring = vocab.into_iter().filter(|(Piece(piece), _)| piece.starts_with("<0x") || all.contains(&**piece));
    let vocabulary: Vocab = occurring.map(|(Piece(piece), id)| (piece.into_owned(), id)).collect();
    let is_known = |piece: &str| vocabulary.contains_key(piece);
    let merges = merges.into_iter().map(|[Piece(left), Piece(right)]| (left, right));
    let merges =
        merges.filter(|(left, right)| is_known(left) && is_known(right) && is_known(&format!("{left}{right}")));
    let merges = merges.map(|(left, right)| (left.into_owned(), right.into_owned())).collect();
    let tokenizer = BPE::builder().vocab_and_merges(vocabulary, merges).byte_fallback(true).build()?;
    let padded = |text: &String| {
        let own = tokenizer.tokenize(text)?.into_iter().map(|token| token.id).take(LENGTH - 1);
        Ok(own.chain([END]).chain(std::iter::repeat(PADDING)).take(LENGTH).collect())
    };
    texts.iter().map(padded).collect()
}
