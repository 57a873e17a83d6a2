//! Decides what a function's return amounts to: an answer with its labels, or a masked cause.

use super::Session;
use super::flight::Source;
use super::report::Reporter;
use super::running::Returned;
use crate::failure::{Cause, ErrorKind, Stage, ToolError, panic};
use crate::outcome::{Answer, Labels, Missing};
use crate::output::{FailedPart, Gap, ITEMS, Patch, Payload, Recording, ToolOutput};
use crate::policy::Effect;
use crate::schema::Origin;
use crate::wording::Phrase;

const MAX_NAMED_ITEMS: usize = 10;

#[inline(always)]
pub fn judge(
    session: &Session,
    reporter: &Reporter,
    source: &Source<'_>,
    returned: Returned,
) -> Result<Answer, Box<Cause>> {
    match returned {
        Ok(ToolOutput { payload, recording: None }) if source.label.is_none() && !source.entry.info.policy.critical => {
            Ok(Answer { payload, labels: None })
        }
        Ok(output) => Judge { session, reporter, source }.labelled(output),
        Err(error) => Err(Box::new(diagnose(session, source, &error, Stage::During))),
    }
}

/// Classifies and masks an error. This is the one place where either happens.
pub fn diagnose(session: &Session, source: &Source<'_>, error: &ToolError, stage: Stage) -> Cause {
    let (entry, secrets) = (source.entry, source.entry.secrets_in(source.arguments));
    let cause_of = |error: &ToolError| Cause::of(error, stage, &session.registry.settings.classifiers, &secrets);
    // An error's `Display` and the host's classifiers can panic too.
    let cause = panic::contain(entry.discretion(), || cause_of(error)).unwrap_or_else(|panic| cause_of(&panic));
    #[cfg(feature = "rules")]
    let cause = session.registry.rules.apply(&entry.info.name, cause);
    cause
}

/// Whether `cause` leaves open what a function of this effect did.
pub fn is_unknown(effect: Effect, cause: &Cause) -> bool {
    !cause.not_applied && (effect.is_left_unknown_by(cause.kind) || (effect.writes() && cause.stage == Stage::After))
}

struct Judge<'a> {
    session: &'a Session,
    reporter: &'a Reporter,
    source: &'a Source<'a>,
}

impl Judge<'_> {
    fn labelled(&self, output: ToolOutput) -> Result<Answer, Box<Cause>> {
        let Recording { parts, images } = *output.recording.unwrap_or_default();
        let (payload, missing) =
            if parts.is_empty() { (output.payload, Vec::new()) } else { self.patch(&output.payload, &parts)? };
        let (policy, max_images) = (&self.source.entry.info.policy, self.session.registry.settings.max_image_bytes);
        if policy.critical && payload.text.len() > policy.max_output {
            return Err(self.too_large(policy.max_output));
        }
        if images.iter().map(|image| image.base64().len()).sum::<usize>() > max_images {
            return Err(self.too_large(max_images));
        }
        Ok(Answer { payload, labels: Some(Box::new(Labels { degraded: self.source.label.cloned(), missing, images })) })
    }

    fn too_large(&self, limit: usize) -> Box<Cause> {
        let message = self.session.words().say(Phrase::OutputTooLarge, &[("limit", &limit)]);
        Box::new(Cause { message: Some(message), ..Cause::new(ErrorKind::TooLarge, Stage::After) })
    }

    fn patch(&self, payload: &Payload, parts: &[FailedPart]) -> Result<(Payload, Vec<Missing>), Box<Cause>> {
        let entry = self.source.entry;
        let mut causes: Vec<_> =
            parts.iter().map(|part| diagnose(self.session, self.source, &part.error, Stage::After)).collect();
        let optional_keys =
            if entry.tool.origin == Origin::Given { entry.info.optional_fields.as_slice() } else { &[] };
        let is_list = entry.info.optional_fields == [ITEMS];
        let fatal = causes.iter().position(|cause| cause.kind == ErrorKind::Privacy).or(entry
            .info
            .policy
            .critical
            .then_some(0));
        let patch = fatal
            .map_or_else(|| Patch::find(payload, parts, optional_keys, is_list), Err)
            .map_err(|index| causes.swap_remove(index))?;
        let explanations: Vec<_> = patch.gaps.iter().map(|gap| self.explain(gap, parts, &causes)).collect();
        let missing: Vec<_> = patch
            .gaps
            .iter()
            .map(|gap| Missing {
                field: gap.field.clone(),
                items: gap.total.map(|total| (gap.parts.len(), total)),
                causes: gap.parts.iter().take(MAX_NAMED_ITEMS).map(|(index, _)| causes[*index].clone()).collect(),
            })
            .collect();
        for cause in missing.iter().flat_map(|missing| &missing.causes) {
            self.reporter.failure(self.session, &entry.info.name, cause);
        }
        Ok((patch.finish(&explanations), missing))
    }

    fn explain(&self, gap: &Gap, parts: &[FailedPart], causes: &[Cause]) -> String {
        let words = self.session.words();
        let why = |index: usize| format!("{}: {}", causes[index].kind, words.what(&causes[index]));
        let Some(total) = gap.total else { return why(gap.parts[0].0) };
        let secrets = self.source.entry.secrets_in(self.source.arguments);
        let named = gap.parts.iter().take(MAX_NAMED_ITEMS).map(|(index, position)| {
            let by_position = || words.say(Phrase::Item, &[("number", &(position + 1))]);
            let item = parts[*index].name.as_ref().map_or_else(by_position, |name| secrets.mask(name, 100));
            words.say(Phrase::MissingItem, &[("item", &item), ("cause", &why(*index))])
        });
        let items = words.list(named.chain((gap.parts.len() > MAX_NAMED_ITEMS).then(|| "…".into())));
        words.say(Phrase::MissingItems, &[("missing", &gap.parts.len()), ("total", &total), ("items", &items)])
    }
}
