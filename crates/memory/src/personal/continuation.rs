//! Tells whether the clause after a statement is a part of it.
//!
//! Either mistake does harm in every later session: a rule that loses its limit allows more than its user did, and an order
//! that is kept with a rule is carried out again. So each answer needs a sign, and without one it is unclear.

use super::statements::{after, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ClauseRelation {
    Part,
    Separate,
    Unclear,
}

/// The clause that follows a statement.
pub(super) struct NextClause<'a> {
    /// The clause without an opening "but" or "please".
    text: &'a str,
    follows_but: bool,
    opens_sentence: bool,
    ends_sentence: bool,
    is_question: bool,
}

impl<'a> NextClause<'a> {
    /// `before` and `behind` are the breaks around it. `opens_sentence` and `ends_sentence` tell their kinds.
    pub(super) fn new([before, text, behind]: [&'a str; 3], opens_sentence: bool, ends_sentence: bool) -> Self {
        let follows_but = pattern("contrast").is_match(before) || after("contrast", text).is_some();
        let is_question = pattern("question").is_match(&format!("{text}{behind}"));
        let text = after("contrast", text).unwrap_or(text);
        Self {
            text: after("politeness", text).unwrap_or(text),
            follows_but,
            opens_sentence,
            ends_sentence,
            is_question,
        }
    }

    /// What its grammar settles, whatever the agent's rules make of its words.
    pub(super) fn by_grammar(&self) -> Option<ClauseRelation> {
        if self.opens("exception") || self.holds("exception_after") {
            return Some(if self.holds("numbered") { ClauseRelation::Unclear } else { ClauseRelation::Part });
        }
        let asks = self.opens("asking") && !self.opens("relative") && !self.holds("limit");
        if self.text.is_empty() || self.is_question || asks {
            return Some(ClauseRelation::Separate);
        }
        // With a main clause of its own, a condition may limit the rule or open a request.
        let is_trailing = !self.opens_sentence && self.ends_sentence && !is_one_off(self.text);
        self.opens("condition").then_some(if is_trailing { ClauseRelation::Part } else { ClauseRelation::Unclear })
    }

    /// `is_understood` says that the agent's rules understand the rule as it stands.
    pub(super) fn after_rule(&self, rule: &str, is_understood: bool) -> ClauseRelation {
        let (is_for_now, has_limit) = (is_one_off(self.text), self.holds("limit"));
        if self.opens("narrowing") {
            return if is_for_now { ClauseRelation::Unclear } else { ClauseRelation::Part };
        }
        if is_for_now {
            return if self.follows_but && !self.is_request() {
                ClauseRelation::Unclear
            } else {
                ClauseRelation::Separate
            };
        }
        if self.opens_sentence {
            return if self.follows_but || has_limit && !self.is_request() {
                ClauseRelation::Unclear
            } else {
                ClauseRelation::Separate
            };
        }
        let is_general = !self.holds("particular");
        if self.opens("qualifier") {
            return if is_general || has_limit { ClauseRelation::Part } else { ClauseRelation::Unclear };
        }
        if is_general && !is_understood && (self.opens("manner") || self.is_list_item()) {
            return ClauseRelation::Part;
        }
        match self.is_request() {
            true if has_limit || self.follows_but || pattern("conditional").is_match(rule) => ClauseRelation::Unclear,
            true => ClauseRelation::Separate,
            false if has_limit => ClauseRelation::Part,
            false => ClauseRelation::Unclear,
        }
    }

    /// A fact orders nothing, so it keeps all of its sentence that is not plainly a request.
    pub(super) fn after_fact(&self) -> ClauseRelation {
        let is_request = self.is_request() && !self.opens("noun") || is_one_off(self.text);
        if self.opens_sentence || is_request { ClauseRelation::Separate } else { ClauseRelation::Part }
    }

    pub(super) fn after_forget(&self) -> ClauseRelation {
        let names_more = !self.holds("particular") && (self.is_list_item() || self.opens("qualifier"));
        if names_more && !self.opens_sentence { ClauseRelation::Part } else { ClauseRelation::Separate }
    }

    fn is_request(&self) -> bool {
        ["action", "order", "wish_for_now"].iter().any(|name| self.opens(name))
            || self.opens("imperative") && !self.opens("qualifier") && !self.opens("relative")
    }

    fn is_list_item(&self) -> bool {
        self.holds("list_item") && !self.is_request()
    }

    fn opens(&self, name: &str) -> bool {
        after(name, self.text).is_some()
    }

    fn holds(&self, name: &str) -> bool {
        pattern(name).is_match(self.text)
    }
}

pub(super) fn is_one_off(clause: &str) -> bool {
    pattern("one_off").is_match(clause) || pattern("numbered").is_match(clause)
}
