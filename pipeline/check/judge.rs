//! Turns evidence into an outcome.

use rspirv::spirv::MAGIC_NUMBER;

use super::behaviour::{self, Behaviour};
use super::judgement::Judgement;
use super::message::{self, Dialect, FigureSource};
use super::{figures, interface, job, mlir, search, typing, whole};
use crate::case::{Case, Evidence, Finished, Product, Scope};
use crate::figure::Figure;
use crate::flow::Function;
use crate::outcome::{Category, Outcome, Status};
use crate::signature;
use crate::spirv::Module;

/// `input` is the module that the tool got: `case` itself, or what an earlier trip made of it.
pub(crate) fn judge(case: &Case, input: &Case, evidence: &Evidence, dialect: Dialect) -> Judgement {
    if !evidence.run.succeeded() {
        return message::classify(dialect, &evidence.run).into();
    }
    let module = case.module();
    let mut judgement = match (&evidence.write_back, &evidence.product) {
        (Some(step), _) if !step.succeeded() => failed_way_back(case, step, dialect).into(),
        (_, Product::Nothing) => {
            Outcome::accepted("the tool's command has no {out}, so there is no SPIR-V to check")
                .into()
        }
        (_, Product::Missing(reason)) => {
            no_output(&format!("it left no module at {{out}}: {reason}"))
        }
        (_, Product::NotGiven(reason)) => {
            Outcome::not_passed(Status::Unsupported, Category::named("untranslatable"), reason)
                .into()
        }
        (_, Product::Buffers(json)) => {
            let buffers = serde_json::from_slice::<Vec<Vec<u32>>>(json).ok();
            match buffers.and_then(|buffers| job::compare_buffers(case, &buffers)) {
                Some(behaviour) => of_behaviour(behaviour, case),
                None => no_output("it left no buffer for each input"),
            }
        }
        (_, Product::Module(bytes)) => match valid_output(&module, bytes) {
            Ok(words) => compare(case, &module, Case::of_valid(case.scope(), words), dialect),
            Err(outcome) => (*outcome).into(),
        },
    };
    if let Some((FigureSource::Mlir, middle)) = dialect.figures.zip(evidence.middle.as_ref()) {
        judgement.outcome.figures[Figure::BlockSplits] =
            mlir::block_splits(&input.module(), &String::from_utf8_lossy(&middle.bytes));
    }
    judgement
}

fn no_output(detail: &str) -> Judgement {
    Outcome::not_passed(Status::Wrong, Category::named("no-output"), detail).into()
}

fn failed_way_back(case: &Case, step: &Finished, dialect: Dialect) -> Outcome {
    let mut outcome = message::classify(Dialect { rules: &[], ..dialect }, step);
    let Some(failure) = &mut outcome.failure else { return outcome };
    failure.detail = format!("writing SPIR-V back failed: {}", failure.detail);
    failure.signature = Some(format!("write_back: {}", failure.signature()));
    if outcome.status == Status::Failed {
        // A real shader may use what the way back lacks. A skeleton uses only what was probed.
        if case.scope() == Scope::WholeModule {
            return Outcome::accepted(&failure.detail);
        }
        (outcome.status, failure.category) = (Status::Wrong, Category::named("write-back-refused"));
    }
    outcome
}

fn valid_output(input: &Module, bytes: &[u8]) -> Result<Vec<u32>, Box<Outcome>> {
    let invalid = |detail: String, rule: &str| {
        let outcome = Outcome::not_passed(Status::Wrong, Category::InvalidOutput, detail);
        Box::new(outcome.with_signature(rule))
    };
    let words = words_of(bytes).ok_or_else(|| {
        let detail = format!(
            "the output is {} bytes long, which is not a whole number of words",
            bytes.len()
        );
        invalid(detail, "the output ends inside a word")
    })?;
    let is_shader = Module::parse(&words)
        .and_then(|output| {
            let output = output.into_output_of(input);
            Function::check_all(&output)?;
            // A real shader may break a rule of types itself.
            typing::check(&output)
                .or_else(|broken| typing::check(input).map_or(Ok(()), |()| Err(broken)))?;
            Ok(output.is_shader())
        })
        .map_err(|broken| {
            let rule = format!("{}: {}", broken.category, signature::of_message(&broken.detail));
            invalid(format!("in the output, {}", broken.detail), &rule)
        })?;
    // Without the capability, the rules of structure were not applied.
    if input.is_shader() && !is_shader {
        let detail = "the output has lost the Shader capability";
        return Err(invalid(detail.to_owned(), detail));
    }
    Ok(words)
}

fn compare(case: &Case, input: &Module, output: Case, dialect: Dialect) -> Judgement {
    let module = output.module();
    let mut judgement = match case.scope() {
        _ if dialect.changes_behaviour => Outcome::accepted(
            "the tool changes behaviour on purpose, so its output is only validated",
        )
        .into(),
        Scope::Skeleton => compare_with_skeleton(case, input, &module),
        Scope::WholeModule => whole::compare(case, output.words()),
    };
    judgement.outcome.figures = figures::count(input, &module);
    Judgement { output: Some(output), ..judgement }
}

fn compare_with_skeleton(case: &Case, input: &Module, output: &Module) -> Judgement {
    let launches = interface::launch(input).zip(interface::launch(output));
    if let Some(outcome) = launches.and_then(|(old, new)| interface::change(old, new)) {
        return outcome.into();
    }
    let judgement = of_behaviour(behaviour::compare(case, output.words()), case);
    let outcome = judgement.outcome.noting(interface::note_on_bindings(input, output));
    Judgement { outcome, ..judgement }
}

fn of_behaviour(behaviour: Behaviour, case: &Case) -> Judgement {
    let mut judgement: Judgement = match behaviour {
        Behaviour::Same => Outcome::ok().into(),
        Behaviour::Unchecked(reason) => Outcome::accepted(reason).into(),
        Behaviour::Different(difference) => difference.into(),
    };
    judgement.outcome.coverage = Some(search::inputs(case).map_or(0.0, |inputs| inputs.coverage));
    judgement
}

/// In either byte order. `None` if the bytes end inside a word.
pub(crate) fn words_of(bytes: &[u8]) -> Option<Vec<u32>> {
    let (words, []) = bytes.as_chunks() else { return None };
    let is_big_endian = words.first() == Some(&MAGIC_NUMBER.to_be_bytes());
    let decode = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    Some(words.iter().copied().map(decode).collect())
}
