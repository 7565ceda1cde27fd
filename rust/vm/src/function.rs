//! Functions: primitives, and Python functions that the host compiles on their first call.

use super::prims::Primitive;
use super::{Code, Frozen, Question, Val, ask, context};
use rewright_attrs::Attr;
use rewright_ir::{Res, invalid, usage};
use std::sync::atomic::{AtomicPtr, Ordering};

pub enum Body {
    Primitive(&'static Primitive),
    Staged(Compiled),
}

/// A function's code, once it is compiled. Code is never freed, since a thread may still be running it.
#[derive(Default)]
pub struct Compiled(AtomicPtr<Code>);

impl Compiled {
    #[inline(always)]
    pub fn get(&self) -> Option<&'static Code> {
        // SAFETY: the pointer is null, or leaked code that is never written again.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    pub fn set(&self, code: Code) -> &'static Code {
        let code: &'static Code = Box::leak(Box::new(code));
        self.0.store(std::ptr::from_ref(code).cast_mut(), Ordering::Release);
        code
    }

    /// The next call compiles the function again.
    pub fn forget(&self) {
        context().epoch.fetch_add(1, Ordering::Relaxed);
        self.0.store(std::ptr::null_mut(), Ordering::Release);
    }
}

#[derive(Default)]
pub struct Signature {
    /// The positional parameters, then the keyword-only ones. `*rest` comes after all of them.
    pub parameters: Vec<(Attr, Option<Frozen>)>,
    pub positional: usize,
    pub variadic: bool,
    /// Whether any other keywords come last, as a dict. Only a primitive takes them.
    pub keywords: bool,
}

pub struct Function {
    pub id: u32,
    pub name: String,
    pub file: String,
    pub signature: Signature,
    pub body: Body,
}

impl Function {
    pub fn define(name: String, file: String, signature: Signature, body: Body) -> &'static Function {
        signature.parameters.iter().for_each(|(name, _)| name.retain());
        Box::leak(Box::new(Function {
            id: context().function_count.fetch_add(1, Ordering::Relaxed),
            name,
            file,
            signature,
            body,
        }))
    }

    #[inline(always)]
    pub fn code(&'static self) -> Res<&'static Code> {
        match &self.body {
            Body::Staged(code) => code.get().map_or_else(|| self.compile(), Ok),
            _ => self.compile(),
        }
    }

    /// Its name and its file, for an error about what it has returned.
    #[cold]
    pub fn cited(&self) -> String {
        format!("'{}' in {}", self.name, self.file)
    }

    /// Checks what a `verify` has returned. False or a message is meant to refuse, so it must not pass for success.
    #[inline]
    pub fn check_verdict(&self, returned: &Val) -> Res<()> {
        match returned {
            Val::Bool(false) | Val::Str(_) => invalid(format!(
                "is refused by {}, which returned {}; raise `Invalid` there to give the reason",
                self.cited(),
                returned.text().map_or("False".into(), |text| format!("{text:?}"))
            )),
            _ => Ok(()),
        }
    }

    #[cold]
    fn compile(&'static self) -> Res<&'static Code> {
        let Body::Staged(code) = &self.body else { return usage(format!("{} is a primitive", self.name)) };
        let compiled = Code::load(&ask(Question::Code(self))?)?;
        Ok(code.set(compiled))
    }

    /// Turns the arguments of a call, of which the last have `keywords`, into one for each parameter.
    #[inline(always)]
    pub fn bind(&self, arguments: &mut Vec<Val>, keywords: &[Attr]) -> Res<()> {
        let signature = &self.signature;
        let exact = arguments.len() == signature.positional && arguments.len() == signature.parameters.len();
        if exact && keywords.is_empty() && !(signature.variadic || signature.keywords) {
            Ok(())
        } else {
            self.rearrange(arguments, keywords)
        }
    }

    fn rearrange(&self, arguments: &mut Vec<Val>, keywords: &[Attr]) -> Res<()> {
        let (Signature { parameters, positional, variadic, .. }, name) = (&self.signature, &self.name);
        let named = arguments.split_off(arguments.len() - keywords.len());
        if arguments.len() > *positional && !variadic {
            return usage(format!("{name}() takes at most {positional} arguments, but got {}", arguments.len()));
        }
        let given = arguments.len().min(*positional);
        let rest = variadic.then(|| Val::tuple(arguments.drain(given..)));
        let mut others =
            keywords.iter().zip(&named).filter(|&(&key, _)| !parameters[given..].iter().any(|p| p.0 == key));
        let dict = |entries: &mut dyn Iterator<Item = (&Attr, &Val)>| {
            Val::mapping(crate::builtin::DICT, entries.map(|(&key, value)| (Val::Str(key), value.clone())))
        };
        let more = self.signature.keywords.then(|| dict(&mut others));
        if let Some((keyword, _)) = others.next() {
            return usage(format!("{name}() got an unexpected argument {keyword}"));
        }
        for (parameter, default) in &parameters[given..] {
            arguments.push(match (keywords.iter().position(|keyword| keyword == parameter), default) {
                (Some(index), _) => named[index].clone(),
                (None, Some(default)) => default.thaw(),
                (None, None) => return usage(format!("{name}() is missing the argument {parameter}")),
            });
        }
        arguments.extend(rest.into_iter().chain(more));
        Ok(())
    }
}
