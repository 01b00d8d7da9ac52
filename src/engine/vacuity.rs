use super::*;
pub struct Vacuity;
impl Vacuity {
    pub fn new(_: &std::sync::Arc<Model>, _: &crate::tla::Expr) -> crate::base::Result<Self> {
        Ok(Self)
    }
    pub fn observe(&self, _: &mut Evaluator, _: At) {}
    pub fn unmet(&self) -> Vec<crate::record::Unmet> {
        Vec::new()
    }
}
