//! How a test program ends.

/// As it is unloaded, Intel's runtime now and then crashes on events that it still has. Called before a driver is
/// loaded, this ends the program after all other exit handlers, and before that.
pub fn before_drivers_unload() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(i32, usize), argument: usize) -> i32;
            safe fn _exit(status: i32) -> !;
        }
        extern "C" fn end(status: i32, _: usize) {
            _exit(status)
        }
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| assert_eq!(unsafe { on_exit(end, 0) }, 0));
    }
}
