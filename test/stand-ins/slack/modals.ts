/** What a person sees in a modal, and what Slack sends when they submit it. */
import type { OpenForm } from '../../support/chat-platform.ts';

const inputsOf = (view) => view.blocks.filter((block) => block.type === 'input');

const initialValueOf = ({ type, initial_value, initial_option, initial_options }: any) =>
  type === 'multi_static_select'
    ? (initial_options ?? []).map((option) => option.value)
    : (initial_value ?? initial_option?.value ?? '');

export function formIn({ view, typed, errors }): OpenForm | undefined {
  const inputs = inputsOf(view).filter((block) => block.element.type !== 'file_input');
  if (!view.submit) return undefined;
  const drawn = view.blocks.filter((block) => block.block_id?.startsWith('error:'));
  return {
    title: view.title.text,
    values: Object.fromEntries(inputs.map((b) => [b.block_id, typed[b.block_id] ?? initialValueOf(b.element)])),
    errors: { ...Object.fromEntries(drawn.map((b) => [b.block_id.slice(6), b.elements[0].text])), ...errors },
  };
}

/** Throws where Slack's own client would not let the person submit. */
export function stateOf({ view, typed }, describeFile) {
  const unknown = Object.keys(typed).find((name) => !inputsOf(view).some((block) => block.block_id === name));
  if (unknown) throw new Error(`The form has no field ${unknown}.`);
  const entries = inputsOf(view).map(({ block_id, optional, element }) => {
    const value = typed[block_id] ?? initialValueOf(element);
    if (!optional && !value.length) throw new Error(`The field ${block_id} is required.`);
    if (value.length > 3000) throw new Error(`The field ${block_id} holds at most 3,000 characters.`);
    const optionOf = (wanted: string) => {
      const option = element.options.find((each) => each.value === wanted);
      if (!option) throw new Error(`The field ${block_id} does not offer ${wanted}.`);
      return option;
    };
    const state = {
      plain_text_input: () => ({ value: value || null }),
      static_select: () => ({ selected_option: value ? optionOf(value) : null }),
      multi_static_select: () => ({ selected_options: value.map(optionOf) }),
      file_input: () => ({ files: (value || []).map(describeFile) }),
    }[element.type]();
    return [block_id, { [element.action_id]: { type: element.type, ...state } }];
  });
  return { values: Object.fromEntries(entries) };
}
