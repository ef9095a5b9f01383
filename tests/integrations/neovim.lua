-- Edits the project of support.py as a person would, and checks what Neovim then shows.

---@param what string
---@param condition fun(): boolean
local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 20), "timed out waiting for " .. what)
end

---@param path string
---@return integer buffer
local function open(path)
  vim.cmd.edit(path)
  wait_for("the server to attach", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "slotlint" }) == 1
  end)
  return vim.api.nvim_get_current_buf()
end

local cart = open("cart.py")

---@param what string
---@param count integer
local function expect_findings(what, count)
  wait_for(what, function()
    return #vim.diagnostic.get(cart) == count
  end)
end

expect_findings("the finding on opening", 1)
local finding = vim.diagnostic.get(cart)[1]
assert(finding.code == "cross-slot" and finding.severity == vim.diagnostic.severity.ERROR)
-- An emoji stands before the call, so these bytes are right only if the UTF-16 columns were.
local call = vim.api.nvim_buf_get_text(cart, finding.lnum, finding.col, finding.end_lnum, finding.end_col, {})[1]
assert(call == 'redis.smove(key(user_id, "cart"), key(user_id, "saved"), sku)', call)
assert(vim.iter(finding.user_data.lsp.relatedInformation):any(function(related)
  return vim.endswith(related.location.uri, "/my%20shop/keys.py")
end))

vim.fn.search('key(user_id, "cart")')
vim.lsp.buf.hover()
wait_for("the hover window", function()
  return vim.b[cart].lsp_floating_preview ~= nil
end)
local popup = vim.b[cart].lsp_floating_preview
local hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup), 0, -1, true), "\n")
assert(hover:find("user:<user_id>:cart", 1, true) and hover:find("Slot:"), hover)
vim.api.nvim_win_close(popup, true)

vim.lsp.buf.code_action({ apply = true })
expect_findings("the ignore comment to hide the finding", 0)
assert(vim.fn.getline(7):find("    # slotlint: ignore[cross-slot] ", 1, true) == 1)
vim.cmd("7delete")
expect_findings("the finding to return without the comment", 1)

local keys = open("keys.py")
local untagged = vim.fn.getline(2)
vim.api.nvim_buf_set_lines(keys, 1, 2, true, { '    return f"user:{{{user_id}}}:{part}"' })
expect_findings("an unsaved fix to the builder to reach the call", 0)
vim.api.nvim_buf_set_lines(keys, 1, 2, true, { untagged, "def half_typed(" })
expect_findings("the finding to return beside half-typed code", 1)

vim.fn.writefile({ 'exclude = ["cart.py"]' }, "slotlint.toml")
expect_findings("new settings to apply", 0)

print("every step passed")
