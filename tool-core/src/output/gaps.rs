//! Rewrites a result whose parts have failed: each gap is emptied, and a sibling field says why.

use std::borrow::Cow;

use serde_json::value::{RawValue, to_raw_value};

use super::recording::marked;
use super::{FailedPart, Payload};
use crate::arguments::Entries;

/// The field that a result which is itself a list of parts is put under.
pub(crate) const ITEMS: &str = "items";

/// A field with failed parts in it.
pub(crate) struct Gap {
    pub field: String,
    /// Each failed part's index in the recording, and its position in the list.
    pub parts: Vec<(usize, usize)>,
    /// The length of the list, if the field is one.
    pub total: Option<usize>,
}

pub(crate) struct Patch<'a> {
    entries: Entries<'a>,
    pub gaps: Vec<Gap>,
}

impl<'a> Patch<'a> {
    /// Finds the gaps, or else the index of a part that fails the whole call.
    ///
    /// `is_list` says that an array at the top is a list of parts, and no tuple whose positions would shift.
    pub fn find(
        payload: &'a Payload,
        parts: &[FailedPart],
        optional_keys: &[String],
        is_list: bool,
    ) -> Result<Self, usize> {
        let json = if payload.is_json { payload.text.as_str() } else { "" };
        let whole_list = serde_json::from_str::<&RawValue>(json).ok().filter(|_| is_list && json.starts_with('['));
        let mut entries =
            whole_list.map_or_else(|| Entries::of(json), |list| Entries(vec![(ITEMS.into(), Cow::Borrowed(list))]));
        let gaps: Vec<_> = entries.0.iter_mut().filter_map(|(field, value)| empty_out(field, value)).collect();
        let mut is_allowed = vec![false; parts.len()];
        for gap in &gaps {
            let keeps_something = whole_list.is_some() && gap.total > Some(gap.parts.len());
            for (index, _) in &gap.parts {
                let is_listed = parts[*index].is_listed || optional_keys.contains(&gap.field);
                is_allowed[*index] = if whole_list.is_some() { keeps_something } else { is_listed };
            }
        }
        is_allowed.iter().position(|allowed| !allowed).map_or(Ok(Self { entries, gaps }), Err)
    }

    /// The result with one explanation after each gap.
    pub fn finish(mut self, explanations: &[String]) -> Payload {
        for (gap, explanation) in self.gaps.iter().zip(explanations) {
            let mut sibling = format!("{}_error", gap.field);
            while self.entries.get(&sibling).is_some() {
                sibling.push('_');
            }
            let after = self.entries.0.iter().position(|(field, _)| *field == gap.field).map_or(0, |index| index + 1);
            self.entries.0.insert(after, (sibling.into(), raw(explanation)));
        }
        Payload { text: self.entries.to_json(), is_json: true }
    }
}

fn empty_out(field: &str, value: &mut Cow<'_, RawValue>) -> Option<Gap> {
    if let Some(index) = marked(value.get()) {
        *value = Cow::Borrowed(RawValue::NULL);
        return Some(Gap { field: field.into(), parts: vec![(index, 0)], total: None });
    }
    let mut items: Vec<&RawValue> =
        serde_json::from_str(Some(value.get()).filter(|json| json.starts_with('['))?).ok()?;
    let parts: Vec<_> =
        items.iter().enumerate().filter_map(|(position, item)| Some((marked(item.get())?, position))).collect();
    let gap = (!parts.is_empty()).then(|| Gap { field: field.into(), parts, total: Some(items.len()) })?;
    items.retain(|item| marked(item.get()).is_none());
    *value = raw(&items);
    Some(gap)
}

fn raw(value: &impl serde::Serialize) -> Cow<'static, RawValue> {
    Cow::Owned(to_raw_value(value).expect("text and JSON serialize"))
}
