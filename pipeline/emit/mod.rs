//! Tree back to SPIR-V.
//!
//! A structured function keeps its declared constructs, and so its dominators: yields need no phis,
//! and no pointer, image or sampler has to move. Any other function gets new constructs, and the
//! values that those cut off are rebuilt or go through variables.
//!
//! Words are written directly, since rspirv's builder cannot hold instructions that it lacks.

mod annotations;
mod collapse;
mod declared;
mod derived;
mod draft;
mod frames;
mod globals;
mod values;
mod words;

use rspirv::spirv::Op;

use crate::flow::Function;
use crate::outcome::{Category, Failure};
use crate::spirv::{BOUND_WORD, Body, Id, Invalid, Module};
use crate::structurize::{self, Examined, Version};
use globals::Globals;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// Merge the blocks that superfluous branches separate.
    pub(crate) collapse: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("function {function} has no sound tree to write ({category}: {detail})")]
    Unsound { function: Id, category: Category, detail: String },
    #[error("{0} has to be reloaded for an instruction whose operands are newer than the grammar")]
    UnknownOperand(Id),
    #[error("a loop of function {0} has more entries than one switch can hold")]
    TooManyEntries(Id),
    #[error("the module has no ids left for new blocks")]
    OutOfIds,
    #[error("the rebuilt module would be invalid ({0})")]
    InvalidResult(#[from] Invalid),
}

/// The whole module, with each function rebuilt from its tree.
pub(crate) fn module(
    module: &Module,
    version: Version,
    options: Options,
) -> Result<Vec<u32>, Error> {
    let words = module.words();
    let first_function = module.instructions().find(|instruction| instruction.is(Op::Function));
    let Some(functions_start) = first_function.map(|it| it.offset().words()) else {
        return Ok(words.to_vec());
    };
    let mut globals = Globals::new(module);
    let (mut functions, mut copied) = (Vec::new(), functions_start);
    for body in module.bodies() {
        functions.extend(&words[copied..body.span.start.words()]);
        function(module, body, version, options, &mut globals, &mut functions)?;
        copied = body.span.end.words();
    }
    functions.extend(&words[copied..]);

    let mut rebuilt = [&words[..functions_start], globals.declarations(), &functions].concat();
    rebuilt[BOUND_WORD] = globals.bound().ok_or(Error::OutOfIds)?;
    let rebuilt = Module::parse(&rebuilt)?.into_output_of(module);
    Function::check_all(&rebuilt)?;
    Ok(annotations::update(module, &rebuilt, globals.copies()))
}

fn function(
    module: &Module,
    body: &Body,
    version: Version,
    options: Options,
    globals: &mut Globals,
    out: &mut Vec<u32>,
) -> Result<(), Error> {
    let unsound = |category, detail| Error::Unsound { function: body.id(), category, detail };
    let function = Function::analyse(module, body).map_err(|it| unsound(it.category, it.detail))?;
    let Examined { outcome, tree, .. } = structurize::examine(&version, &function);
    if let Some(Failure { category, detail, .. }) = outcome.failure {
        return Err(unsound(category, detail));
    }
    let tree = tree.expect("a function that passes has a tree");

    out.extend(words::before_blocks(&function));
    if function.is_structured() {
        declared::write(&function, &tree, options, globals, out);
    } else {
        let mut draft = derived::lower(&function, &tree, globals)?;
        values::repair(&function, &mut draft, globals)?;
        draft.write(globals, out);
    }
    out.extend(words::after_blocks(&function));
    Ok(())
}
