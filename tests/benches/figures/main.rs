//! Measures each figure beside its peer. `cargo xtask bench` installs what this needs.

mod builds;
mod cache;
mod generation;
mod instructions;
mod kernels;
mod layers;
mod live_objects;
mod measure;
mod observer;
mod owned;
mod pocl;
mod stand_in_calls;
mod tenfold;
mod tools;
mod transfers;

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [command, name] if command == instructions::COMMAND => return instructions::run_loop(name),
        [command, name] if command == layers::COMMAND => return layers::run_loop(name),
        [command, folder] if command == cache::COMMAND => return cache::build(folder),
        [command] if command == observer::COMMAND => return observer::measure(),
        _ => {}
    }
    let groups: [(&str, fn()); 9] = [
        ("builds", builds::report),
        ("stand-ins", || {
            builds::stand_ins();
            live_objects::report();
            stand_in_calls::report();
        }),
        ("generation", generation::report),
        ("calls", || {
            instructions::report();
            pocl::report();
        }),
        ("owned", || {
            builds::owned();
            owned::report();
        }),
        ("transfers", || {
            transfers::report();
            cache::report();
        }),
        ("kernels", kernels::report),
        ("layers", || {
            layers::report();
            observer::report();
        }),
        ("tools", tools::report),
    ];
    if let Some(unknown) = arguments.iter().find(|name| groups.iter().all(|group| group.0 != *name))
    {
        eprintln!(
            "error: `{unknown}` is not builds, stand-ins, generation, calls, owned, transfers, kernels, layers or tools"
        );
        std::process::exit(2);
    }
    println!("| Figure | clbind | Peer | Result | Budget |\n|---|---|---|---|---|");
    for (name, report) in groups {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            report();
        }
    }
    if measure::IS_OVER_BUDGET.load(std::sync::atomic::Ordering::Relaxed) {
        eprintln!("error: a figure is over its budget");
        std::process::exit(1);
    }
}
