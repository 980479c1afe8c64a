pub fn run(_: &crate::Project) -> crate::Result<()> {
    todo!()
}
