//! Plugins for the catalogue.

pub(super) fn add_to(_catalogue: &mut super::Catalogue) {}
