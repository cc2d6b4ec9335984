-- Run by test_neovim.py, after the manual's set-up, in a folder that holds the pair.

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 20), 'timed out waiting for ' .. what)
end

local function find(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic) return diagnostic.code == code end)
end

local function hint_on(line)
  for _, item in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
    if item.inlay_hint.position.line == line then return item.inlay_hint.label end
  end
  return ''
end

vim.cmd.edit('hyp.txt')
wait_for('the reordering', function() return find('reordering') end)
local client = assert(vim.lsp.get_clients({ name = 'hypref' })[1])
assert(client.offset_encoding == 'utf-8')

local mark = find('reordering')
local marked = vim.api.nvim_buf_get_text(0, mark.lnum, mark.col, mark.end_lnum, mark.end_col, {})[1]
assert(marked == 'at dawn', marked)

vim.api.nvim_win_set_cursor(0, { 2, mark.col })
local here = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = client:request_sync('textDocument/hover', here, 30000, 0).result.contents.value
assert(hover:find('at dawn  (moved)', 1, true) and not hover:find('base64'), hover)
local target = client:request_sync('textDocument/definition', here, 30000, 0).result[1]
assert(target.uri:find('ref.txt$') and target.range.start.character == #'😀 café we take the boat ')

wait_for('the hints', function() return hint_on(1):find('WER 50%%') end)

vim.api.nvim_buf_set_text(0, 1, mark.col, 1, -1, { 'we take the boat at dawn' })
wait_for('the diagnostics to go', function() return #vim.diagnostic.get(0) == 0 end)
wait_for('the new hint', function() return hint_on(1) == 'WER 0% BLEU 100.0 PET 1.00' end)

-- Neovim does not watch files for the server.
vim.fn.writefile({ 'tide is high', '😀 café we take the boat at dawn' }, 'ref.txt')
wait_for('the changed reference', function() return find('score') and find('score').lnum == 0 end)
wait_for('its hint', function() return hint_on(0):find('WER 33%%') end)

client:stop()
wait_for('the server to stop', function() return client:is_stopped() end)
print('all steps done')
