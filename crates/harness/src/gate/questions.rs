//! The gate's questions to the user.

use super::{EffectRequest, Gate};
use crate::approval::is_approval;
use crate::{Payload, Stage};

impl Gate {
    /// Asks the user. Without an answer at hand the turn waits, and a resume brings the answer to this same call.
    pub async fn ask(&self, question: &str) -> String {
        let answer = self.question(question, false).await;
        self.state().answers.push(format!("Q: {question}\nA: {answer}"));
        answer
    }

    /// The question that a resumed turn asked at this point. To ask another would discard the user's answer.
    pub(crate) fn logged_question(&self) -> Option<String> {
        self.state().journal.upcoming_question()
    }

    /// Asks the user for a yes. The error is what they said instead.
    pub async fn approve(&self, question: &str) -> Result<(), String> {
        let answer = self.question(question, true).await;
        if is_approval(&answer) { Ok(()) } else { Err(answer) }
    }

    /// The questions that the user has answered in this turn, each with its answer.
    pub(crate) fn answers(&self) -> Vec<String> {
        self.state().answers.clone()
    }

    /// An answer that the guardrails stop is asked for again.
    async fn question(&self, question: &str, is_approval: bool) -> String {
        // A question may be a model's words, such as its plan.
        let reviewed = self.review_or_halt(Stage::Output, question.to_owned()).await;
        let mut question = reviewed.clone();
        loop {
            let text = question.clone();
            let asked = self.request_effect(|_, id| {
                (Payload::QuestionAsked { id, text }, EffectRequest::Answer { question, is_approval })
            });
            let answer = match asked.await {
                Payload::UserAnswered { text, .. } => text,
                other => self.unexpected_answer(&other).await,
            };
            match self.review_answer_of_user(answer).await {
                Ok(answer) => return answer,
                Err(why) => question = format!("That answer was stopped by a guardrail: {why}\n{reviewed}"),
            }
        }
    }
}
