//! The worker's end of Whisper, in which whisper.cpp runs.

use whisper_rs::{
    DtwAhead, DtwMode, DtwParameters, FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters,
    WhisperState,
};

use super::cores::Cores;
use super::protocol::{Identification, RATE, Setup, Task, Token};
use super::weights::Converted;
use crate::worker::{SetupFailure, WorkerResult, answer_each};

const POSITIONS_A_SECOND: f64 = 50.0;
/// ggml's GEMM kernels are much faster on a multiple of this many positions.
const VECTOR: usize = 64;
/// Silence after the speech. Without it, Whisper does not notice the end and repeats itself.
const TRAILING_SECONDS: f64 = 1.0;
/// Whisper was trained on 30 s. It writes as well from less, down to about this.
const LEAST_CONTEXT_SECONDS: f64 = 10.0;
/// This limit is more than the fastest talker needs. It bounds what a loop can cost.
const MOST_TOKENS_A_SECOND: f64 = 12.0;
/// So many seconds of sound take seconds to transcribe.
const LONG_SECONDS: usize = 18;

pub(crate) fn serve(Setup { model, most_threads, on_gpu }: Setup) -> WorkerResult<()> {
    // With no logging backend, this silences whisper.cpp.
    whisper_rs::install_logging_hooks();
    if on_gpu && !has_gpu() {
        return SetupFailure::NoGpu.report();
    }
    let heads: Vec<_> =
        model.alignment_heads.iter().map(|&(n_text_layer, n_head)| DtwAhead { n_text_layer, n_head }).collect();
    let Ok(mut whisper) = Whisper::load(&model, &heads, on_gpu) else {
        return SetupFailure::CannotLoad(model.path).report();
    };
    let mut cores = Cores::up_to(most_threads);
    answer_each(|task, bytes| {
        let samples: Vec<_> = bytes.as_chunks().0.iter().map(|sample| f32::from_ne_bytes(*sample)).collect();
        let is_long = samples.len() > LONG_SECONDS * RATE as usize;
        whisper.threads = if is_long { cores.free_for_long() } else { cores.free() };
        Ok(match task {
            Task::Identify => serde_json::to_string(&whisper.identify(samples)?)?,
            Task::Transcribe { language, prompt } => {
                serde_json::to_string(&whisper.transcribe(samples, &language, &prompt)?)?
            }
        })
    })
}

/// Without a GPU, whisper.cpp would take the processor and not say so.
#[expect(unsafe_code, reason = "whisper-rs does not wrap ggml's list of devices")]
fn has_gpu() -> bool {
    let kinds = [
        whisper_rs_sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_GPU,
        whisper_rs_sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_IGPU,
    ];
    // SAFETY: it takes a plain number, and the pointer that it gives is not followed.
    kinds.into_iter().any(|kind| !unsafe { whisper_rs_sys::ggml_backend_dev_by_type(kind) }.is_null())
}

struct Whisper {
    context: WhisperContext,
    state: WhisperState,
    threads: usize,
}

impl Whisper {
    fn load(model: &Converted, aheads: &[DtwAhead], use_gpu: bool) -> WorkerResult<Self> {
        let parameters = WhisperContextParameters {
            use_gpu,
            // Word times need the attention weights, which flash attention does not keep.
            flash_attn: false,
            dtw_parameters: DtwParameters { mode: DtwMode::Custom { aheads }, dtw_mem_size: 256 << 20 },
            ..WhisperContextParameters::default()
        };
        let context = WhisperContext::new_with_params(&model.path, parameters)?;
        Ok(Self { state: context.create_state()?, context, threads: 1 })
    }

    fn identify(&mut self, mut samples: Vec<f32>) -> WorkerResult<Identification> {
        // Only `full` can shorten the encoder's input. Given 100 ms, it does that and the spectrogram, and returns.
        let mut parameters = self.parameters(&mut samples, 0.0);
        parameters.set_duration_ms(100);
        self.state.full(parameters, &samples)?;
        self.state.encode(0, self.threads)?;
        self.state.decode(&[self.context.token_sot()], 0, self.threads)?;
        let logits = self.state.get_logits()?;
        let highest = logits.iter().copied().fold(f32::MIN, f32::max);
        let odds = |token: i32| (logits[token as usize] - highest).exp();
        let no_speech = odds(self.context.token_nosp()) / (0..logits.len() as i32).map(odds).sum::<f32>();
        if !self.context.is_multilingual() {
            return Ok(Identification { no_speech, languages: vec![("en".to_owned(), 1.0)] });
        }
        let tokens = self.context.token_lang(0)..self.context.token_translate();
        let total = tokens.clone().map(odds).sum::<f32>().max(f32::MIN_POSITIVE);
        let language = |(id, token)| Some((whisper_rs::get_lang_str(id)?.to_owned(), odds(token) / total));
        let mut languages: Vec<_> = (0..).zip(tokens).filter_map(language).collect();
        languages.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(Identification { no_speech, languages })
    }

    fn transcribe(&mut self, mut samples: Vec<f32>, language: &str, prompt: &str) -> WorkerResult<Vec<Token>> {
        let seconds = samples.len() as f64 / f64::from(RATE);
        let mut parameters = self.parameters(&mut samples, LEAST_CONTEXT_SECONDS);
        parameters.set_language(Some(language));
        parameters.set_initial_prompt(prompt);
        parameters.set_max_tokens(((seconds + 1.0) * MOST_TOKENS_A_SECOND) as i32);
        // With timestamps, whisper.cpp encodes the end of the window a second time.
        parameters.set_no_timestamps(true);
        // Decode again only after a loop: sampling does not make unclear speech clearer.
        parameters.set_logprob_thold(f32::MIN);
        parameters.set_temperature_inc(0.4);
        self.state.full(parameters, &samples)?;
        let mut tokens = Vec::new();
        for segment in self.state.as_iter() {
            for token in (0..segment.n_tokens()).filter_map(|index| segment.get_token(index)) {
                let data = token.token_data();
                if data.id < self.context.token_eot() {
                    let end = if data.t_dtw < 0 { seconds } else { seconds.min(data.t_dtw as f64 / 100.0) };
                    tokens.push(Token { bytes: token.to_bytes()?.to_vec(), end, probability: data.p });
                }
            }
        }
        Ok(tokens)
    }

    /// Pads `samples`, and has the encoder take in only their length or `least_seconds` rather than always 30 s.
    fn parameters<'a>(&self, samples: &mut Vec<f32>, least_seconds: f64) -> FullParams<'a, 'a> {
        let seconds = samples.len() as f64 / f64::from(RATE) + TRAILING_SECONDS;
        let positions = ((seconds.max(least_seconds) * POSITIONS_A_SECOND) as usize).next_multiple_of(VECTOR);
        let positions = positions.min(self.context.n_audio_ctx() as usize / VECTOR * VECTOR);
        samples.resize((seconds.min(positions as f64 / POSITIONS_A_SECOND) * f64::from(RATE)) as usize, 0.0);
        let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        parameters.set_audio_ctx(positions as i32);
        parameters.set_n_threads(self.threads as i32);
        parameters.set_no_context(true);
        parameters.set_print_progress(false);
        parameters
    }
}
