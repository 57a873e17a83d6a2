//! Finds the branch of a union that a value was meant for, so that repairs and problems are that branch's.

use serde_json::Value;

use super::conform::{Entry, Path, Trial, Walk, type_of};
use super::loose::Loose;
use super::{Flaw, coerce};
use crate::schema::{Node, Types};

impl<'s> Walk<'s> {
    pub(super) fn union(&mut self, union: &'s Node, value: &Loose<'_>, path: &Path<'_>) -> Value {
        let is_container = matches!(value, Loose::List(_) | Loose::Object(_));
        let mut candidates: Vec<_> =
            self.shape.leaves(union).filter(|leaf| !is_container || leaf.types.has(type_of(value))).collect();
        if let Loose::Object(entries) = value {
            match self.by_keys(union, &candidates, entries, path) {
                Some(narrowed) => candidates = narrowed,
                None => return Value::Null,
            }
        } else if !is_container {
            // A container in disguise is unwrapped first, so that its tag can pick the branch.
            candidates.retain(|leaf| leaf.types.has(Types::NULL | Types::BOOLEAN | Types::NUMBER | Types::STRING));
        }
        let mut trials = Vec::new();
        for candidate in candidates {
            let trial = self.trial(|walk| walk.value(candidate, value, path));
            if trial.flaws.is_empty() && trial.repairs.is_empty() {
                return trial.value;
            }
            trials.push(trial);
        }
        let (repaired, failed): (Vec<Trial<'s>>, _) = trials.into_iter().partition(|trial| trial.flaws.is_empty());
        if repaired.iter().any(|trial| trial.value != repaired[0].value) {
            return self.flaw(path, Flaw::Ambiguous);
        }
        let closest = || failed.into_iter().filter(|_| is_container).min_by_key(|trial| trial.flaws.len());
        match repaired.into_iter().next().or_else(closest) {
            Some(trial) => self.adopt(trial),
            None => self.container_in_disguise(union, value, path).unwrap_or_else(|| self.mismatch(union, value, path)),
        }
    }

    /// The branches that an object's tag or keys point to, or `None` after noting that they point to none.
    fn by_keys(
        &mut self,
        union: &'s Node,
        objects: &[&'s Node],
        entries: &[Entry<'_>],
        path: &Path<'_>,
    ) -> Option<Vec<&'s Node>> {
        if let Some(tag) = &union.tag {
            let values = self.shape.node(tag.values);
            let path = &path.key(&tag.key);
            let is_respelled =
                |key: &str| self.reading.repair && coerce::respelled(key, [tag.key.as_str()].into_iter()).is_some();
            let written = entries
                .iter()
                .find(|(key, _)| *key == tag.key)
                .or_else(|| entries.iter().find(|(key, _)| is_respelled(key)));
            let Some((_, written)) = written else {
                self.flaw(path, Flaw::Required(values));
                return None;
            };
            let trial = self.trial(|walk| walk.value(values, written, path));
            let Some(position) = trial.value.as_str().and_then(|name| values.position_of(name)) else {
                self.adopt(trial);
                return None;
            };
            return Some(vec![self.shape.node(tag.cases[position])]);
        }
        let admits = |node: &'s Node, key: &str| {
            node.property(key).is_some() || node.unnamed(key).is_some() || self.respelled_key(node, key).is_some()
        };
        let admitted: Vec<_> =
            objects.iter().map(|node| entries.iter().filter(|(key, _)| admits(node, key)).count()).collect();
        let most = admitted.iter().copied().max();
        if most == Some(0) && !entries.is_empty() {
            for (key, _) in entries.iter().take(super::MAX_PROBLEMS) {
                self.unknown_key(union, key, &path.key(key));
            }
            return None;
        }
        Some(objects.iter().zip(admitted).filter(|(_, count)| Some(*count) == most).map(|(node, _)| *node).collect())
    }
}
