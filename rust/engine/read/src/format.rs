//! Reads an op by its format program.

use crate::Reader;
use crate::scope::Mention;
use rewright_attrs::Attr;
use rewright_ir::{BlockId, Draft, Fault, OpId, RegionId, Res, invalid, usage};
use rewright_vm::Val;
use rewright_vm::schema::{
    Arity, Codec, DictionaryStyle, Element, Group, OpDef, Role, Sizes, Target, TypeRule, Variables,
};
use smallvec::SmallVec;

/// The owner of what `operands`, `regions` or `successors` read, and of the types of all operands.
const ALL: u8 = u8::MAX;
const ALL_RESULTS: u8 = u8::MAX - 1;

/// What has been read of an op, each item with the field that it belongs to.
struct Parts<'a> {
    def: &'static OpDef,
    draft: Draft,
    operands: SmallVec<[(u8, Mention<'a>); 6]>,
    types: SmallVec<[(u8, Attr); 8]>,
    regions: SmallVec<[(u8, RegionId); 2]>,
    successors: SmallVec<[(u8, BlockId); 2]>,
    has_all_results: bool,
}

fn shape_of(def: &OpDef, target: Target) -> (u8, Role, Arity) {
    match target {
        Target::Field(index) => (index, def.fields[usize::from(index)].role, def.fields[usize::from(index)].arity),
        Target::All(Role::Result) => (ALL_RESULTS, Role::Result, Arity::Variadic),
        Target::All(role) => (ALL, role, Arity::Variadic),
    }
}

fn of<T: Copy>(items: &[(u8, T)], owner: u8) -> impl Iterator<Item = T> {
    items.iter().filter(move |item| item.0 == owner).map(|item| item.1)
}

fn slot_of(def: &OpDef, field: u8) -> usize {
    def.fields[usize::from(field)].index as usize
}

impl<'a> Reader<'_, 'a> {
    #[inline]
    pub fn read_formatted(&mut self, def: &'static OpDef, block: BlockId) -> Res<OpId> {
        let (start, mut furthest) = (self.p().pos, None::<Fault>);
        let formats = def.formats.iter().chain(&def.later_formats).enumerate();
        for (position, format) in formats.filter(|(_, format)| !format.0.is_empty()) {
            self.p().pos = start;
            let mut parts = Parts {
                def,
                draft: Draft::new(def.kind),
                operands: SmallVec::new(),
                types: SmallVec::new(),
                regions: SmallVec::new(),
                successors: SmallVec::new(),
                has_all_results: false,
            };
            let depth = self.state.depth;
            let fault = match self.read_elements(&format.0, &mut parts) {
                Ok(()) => {
                    self.state.has_later_spelling |= position >= def.formats.len();
                    return self.assemble(&mut parts, block);
                }
                // Reading a region again would take exponential time, and define its names twice.
                Err(fault) if !parts.regions.is_empty() || self.state.depth != depth => return Err(fault),
                Err(fault) => fault,
            };
            let reach = |fault: &Fault| fault.0.as_ref().and_then(|error| error.offset);
            furthest = furthest.filter(|best| reach(best) >= reach(&fault)).or(Some(fault));
        }
        furthest.map_or_else(|| invalid("has no custom form; write it in the generic form"), Err)
    }

    fn read_elements(&mut self, elements: &[Element], parts: &mut Parts<'a>) -> Res<()> {
        let def = parts.def;
        for element in elements {
            match element {
                Element::Space | Element::Newline => {}
                Element::Token(token) => match token.as_bytes() {
                    &[byte] if byte.is_ascii_punctuation() => self.p().expect(byte)?,
                    _ => self.p().expect_token(token)?,
                },
                Element::Items(target) => self.read_items(*target, parts)?,
                Element::Qualified(field) => {
                    let slot = slot_of(def, *field);
                    parts.draft.slots[slot] = def.slots[slot].codec.parse(self.p(), true)?;
                }
                Element::Types(target) => {
                    let (owner, _, arity) = shape_of(def, *target);
                    parts.has_all_results |= owner == ALL_RESULTS;
                    let p = self.p();
                    let mut more = arity == Arity::One || p.at_type();
                    while more {
                        parts.types.push((owner, p.ty()?));
                        more = arity == Arity::Variadic && p.eat(b',');
                    }
                }
                Element::FunctionType(inputs, results) => {
                    for (target, types) in [inputs, results].into_iter().zip(self.state.function_type()?) {
                        let owner = shape_of(def, *target).0;
                        parts.has_all_results |= owner == ALL_RESULTS;
                        parts.types.extend(types.into_iter().map(|ty| (owner, ty)));
                    }
                }
                Element::Dictionary(DictionaryStyle::WithKeyword, _) => {
                    if self.p().eat_token("attributes") {
                        parts.draft.add_attributes(self.p().dictionary()?);
                    }
                }
                Element::Dictionary(..) if self.p().peek() != b'{' => {}
                Element::Dictionary(DictionaryStyle::Plain, _) => parts.draft.add_attributes(self.p().dictionary()?),
                Element::Dictionary(..) => parts.draft.add_attributes(self.read_bare_enums(def)?),
                Element::Optional(group) => {
                    if !self.read_group(group, parts)? {
                        self.read_elements(&group.otherwise, parts)?;
                    }
                }
                Element::Clauses(groups) => {
                    let mut left: SmallVec<[&Group; 8]> = groups.iter().collect();
                    while let Some(index) = left.iter().position(|group| self.starts(group, def)) {
                        self.read_group(left.remove(index), parts)?;
                    }
                }
                Element::Custom { .. } => drop(self.read_directive(element, parts)?),
            }
        }
        Ok(())
    }

    #[inline]
    fn read_items(&mut self, target: Target, parts: &mut Parts<'a>) -> Res<()> {
        let def = parts.def;
        let (owner, role, arity) = shape_of(def, target);
        let mut more = arity == Arity::One || self.item_follows(def, target);
        while more {
            match role {
                Role::Region => parts.regions.push((owner, self.read_region(&[], true)?)),
                Role::Successor => parts.successors.push((owner, self.read_successor()?)),
                Role::Attribute => {
                    let slot = slot_of(def, owner);
                    parts.draft.slots[slot] = def.slots[slot].codec.parse(self.p(), false)?;
                }
                _ => parts.operands.push((owner, Mention::read(self.p())?)),
            }
            more = arity == Arity::Variadic && self.comma_then_item(def, target);
        }
        Ok(())
    }

    fn comma_then_item(&mut self, def: &OpDef, target: Target) -> bool {
        let start = self.p().pos;
        let found = self.p().eat(b',') && self.item_follows(def, target);
        if !found {
            self.p().pos = start;
        }
        found
    }

    fn item_follows(&mut self, def: &OpDef, target: Target) -> bool {
        let p = self.p();
        match shape_of(def, target) {
            (_, Role::Region, _) => p.peek() == b'{',
            (_, Role::Successor, _) => p.peek() == b'^',
            (field, Role::Attribute, _) => {
                let codec = &def.slots[slot_of(def, field)].codec;
                matches!(codec, Codec::Unit) || codec.starts(p)
            }
            _ => p.peek() == b'%',
        }
    }

    pub fn token_follows(&mut self, token: &str) -> bool {
        let p = self.p();
        let start = p.pos;
        let found = p.peek() == token.bytes().next().unwrap_or(0) && p.eat_token(token);
        p.pos = start;
        found
    }

    #[inline]
    fn starts(&mut self, group: &Group, def: &OpDef) -> bool {
        match group.then.iter().find(|element| !matches!(element, Element::Space | Element::Newline)) {
            Some(Element::Token(token)) => self.token_follows(token),
            Some(Element::Items(target)) => self.item_follows(def, *target),
            Some(Element::Qualified(_)) => Codec::Any(Vec::new()).starts(self.p()),
            Some(Element::Types(_)) => self.p().at_type(),
            _ => true,
        }
    }

    /// Whether the group is there.
    #[inline]
    fn read_group(&mut self, group: &Group, parts: &mut Parts<'a>) -> Res<bool> {
        if !self.starts(group, parts.def) {
            return Ok(false);
        }
        let mut rest = &group.then[..];
        if let [Element::Space, first @ Element::Custom { .. }, after @ ..]
        | [first @ Element::Custom { .. }, after @ ..] = rest
        {
            if !self.read_directive(first, parts)? {
                return Ok(false);
            }
            rest = after;
        }
        self.read_elements(rest, parts).map(|()| true)
    }

    /// Whether the directive found anything.
    fn read_directive(&mut self, directive: &Element, parts: &mut Parts<'a>) -> Res<bool> {
        let Element::Custom { parse, arguments, .. } = directive else { return Ok(false) };
        let (known, wanted): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.0);
        let given: Vec<Val> =
            [Val::Parser].into_iter().chain(known.iter().map(|argument| parts.recall(&argument.1))).collect();
        let found = self.call_hook(parse, &given)?;
        if found.is_none() {
            return Ok(false);
        }
        let values = if wanted.len() == 1 { vec![found] } else { found.items()?.into_vec() };
        if values.len() != wanted.len() {
            return usage(format!("{} must return {} items", parse.name, wanted.len()));
        }
        let def = parts.def;
        for ((_, argument), value) in wanted.into_iter().zip(values) {
            match *argument {
                Element::Types(target) => {
                    let owner = shape_of(def, target).0;
                    parts.has_all_results |= owner == ALL_RESULTS;
                    value.spread(|ty| ty.ty().map(|ty| parts.types.push((owner, ty))))?;
                }
                _ if value.is_none() => {}
                Element::Items(target) => match shape_of(def, target) {
                    (owner, Role::Attribute, _) => {
                        let slot = slot_of(def, owner);
                        parts.draft.slots[slot] = def.slots[slot].codec.encode(&value)?;
                    }
                    (owner, Role::Region, _) => {
                        value.spread(|item| item.region().map(|item| parts.regions.push((owner, item))))?
                    }
                    (owner, Role::Successor, _) => {
                        value.spread(|item| item.block().map(|item| parts.successors.push((owner, item))))?
                    }
                    (owner, ..) => {
                        value.spread(|item| self.state.mention(item).map(|item| parts.operands.push((owner, item))))?
                    }
                },
                _ => parts.draft.add_attributes(value.attr()?),
            }
        }
        Ok(true)
    }

    /// A dictionary in which the op's enums may be bare words.
    fn read_bare_enums(&mut self, def: &'static OpDef) -> Res<Attr> {
        let state = &mut *self.state;
        let rest = &state.p.text[state.p.pos..];
        let length = memchr::memchr(b'}', &rest[..rest.len().min(512)]).map_or(0, |end| end + 1);
        let (key, end) = ((def.class.id, &rest[..length]), state.p.pos + length);
        if let Some(&dictionary) = state.dictionaries.get(&key).filter(|_| rewright_ir::caches_are_on()) {
            state.p.advance(length);
            return Ok(dictionary);
        }
        let dictionary = state.p.dictionary_with(|p, name| {
            match def.slot_named(name).map(|slot| &def.slots[slot as usize].codec) {
                Some(codec @ (Codec::Enum { .. } | Codec::IntEnum { .. })) if p.peek().is_ascii_alphabetic() => {
                    let start = p.pos;
                    let case = codec.parse_case(p).ok().filter(|case| case.is_some());
                    case.map_or_else(|| p.error_at(start, format!("expected {}", codec.describe())), Ok)
                }
                _ => p.attribute(),
            }
        })?;
        // A comment could hide the brace that the key ends on.
        if length > 0 && state.p.pos == state.p.token_from(end) && !key.1.contains(&b'/') {
            self.state.dictionaries.insert(key, dictionary);
        }
        Ok(dictionary)
    }

    /// Gives each operand its type, written or implied, and makes the op.
    #[inline]
    fn assemble(&mut self, parts: &mut Parts<'a>, block: BlockId) -> Res<OpId> {
        let Parts { def, draft, operands, types, regions, successors, has_all_results } = parts;
        let def = *def;
        if !operands.is_sorted_by_key(|operand| operand.0) {
            operands.sort_by_key(|operand| operand.0);
        }
        let group = def.group(Role::Operand);
        if group.segments.is_some() && of(operands, ALL).next().is_none() {
            let sizes: Sizes = group.fields.clone().map(|field| of(operands, field as u8).count() as i64).collect();
            def.set_segments(draft, Role::Operand, &sizes);
        }
        let span = |field, total| def.span(field, total, |slot| draft.slots[slot as usize]);
        let mut written: SmallVec<[Attr; 8]> = of(types, ALL).collect();
        let mismatch =
            |items: usize, types: usize| invalid(format!("has {items} operands, but {types} types for them"));
        if !written.is_empty() && written.len() != operands.len() {
            return mismatch(operands.len(), written.len());
        }
        written.resize(operands.len(), Attr::NONE);
        let mut variables = Variables::default();
        let mut covered = 0;
        for (index, field) in def.fields_of(Role::Operand).iter().enumerate() {
            let (places, count) = (span(field, operands.len()), of(types, index as u8).count());
            if count != 0 && count != places.len() {
                return mismatch(places.len(), count);
            }
            covered += places.len();
            places.clone().zip(of(types, index as u8)).for_each(|(place, ty)| written[place] = ty);
            places.for_each(|place| field.bind(&mut variables, written[place]));
        }
        if covered != operands.len() {
            return invalid(format!("expected {covered} operands, but found {}", operands.len()));
        }
        let all_results: SmallVec<[Attr; 4]> = of(types, ALL_RESULTS).collect();
        for (index, field) in def.group(Role::Result).fields.clone().zip(def.fields_of(Role::Result)) {
            if matches!(field.rule, TypeRule::Variable(_)) {
                let mut known =
                    of(types, index as u8).chain(all_results[span(field, all_results.len())].iter().copied());
                field.bind(&mut variables, known.next().unwrap_or_default());
            }
        }
        def.bind_attributes(draft, &mut variables);
        for field in def.fields_of(Role::Operand) {
            for place in def.span(field, operands.len(), |slot| draft.slots[slot as usize]) {
                let ty = if written[place].is_some() {
                    written[place]
                } else {
                    self.machine.implied_type(field, &variables)?
                };
                if ty.is_none() {
                    return invalid(format!("gives no type for its operand '{}'", field.label()));
                }
                draft.operands.push(self.resolve(operands[place].1, ty)?);
            }
        }
        for (index, field) in def.group(Role::Region).fields.clone().zip(def.fields_of(Role::Region)) {
            let before = draft.regions.len();
            draft.regions.extend(of(regions, index as u8));
            if draft.regions.len() == before && field.arity == Arity::One && of(regions, ALL).next().is_none() {
                draft.regions.push(RegionId::NONE);
            }
        }
        draft.regions.extend(of(regions, ALL));
        if !successors.is_empty() {
            successors.sort_by_key(|successor| successor.0);
            draft.successors.extend(successors.iter().map(|successor| successor.1));
        }
        draft.results = all_results;
        let typed = *has_all_results || self.machine.infer_results(draft, &variables, types)?;
        self.machine.place(draft, typed, (block, OpId::NONE))
    }
}

impl Parts<'_> {
    /// What was read for an element, as a directive's `ref` sees it.
    fn recall(&self, element: &Element) -> Val {
        let def = self.def;
        let (Element::Types(target) | Element::Items(target)) = *element else { return Val::None };
        let (owner, role, arity) = shape_of(def, target);
        let items: Vec<Val> = match role {
            _ if matches!(element, Element::Types(_)) => of(&self.types, owner).map(Val::from).collect(),
            Role::Attribute => vec![def.slots[slot_of(def, owner)].codec.decode(self.draft.slots[slot_of(def, owner)])],
            Role::Region => of(&self.regions, owner).map(Val::from).collect(),
            Role::Successor => of(&self.successors, owner).map(Val::from).collect(),
            _ => of(&self.operands, owner).map(Mention::as_name).collect(),
        };
        if arity == Arity::Variadic { Val::tuple(items) } else { items.into_iter().next().unwrap_or_default() }
    }
}
