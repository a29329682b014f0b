//! The `spvsweep` command.

// A sweep allocates on the workers and frees on the store's writer, which mimalloc does cheaply.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    spvsweep::cli::main()
}
